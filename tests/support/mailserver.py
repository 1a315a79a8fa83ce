"""An SMTP server on loopback, which keeps what it is sent."""

import email
import email.policy
import socketserver
import threading


class MailServer(socketserver.ThreadingTCPServer):
    """Set `is_up` to False to hang up on clients, or `refusals[address]` to an SMTP code."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Conversation)
        self.port = self.server_address[1]
        self.is_up, self.refusals, self.received = True, {}, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def recipients(self):
        return sorted(mail["To"] for mail in self.received)


class _Conversation(socketserver.StreamRequestHandler):
    def handle(self):
        if not self.server.is_up:
            return
        self.reply(220)
        for line in self.rfile:
            verb, code = line[:4].upper(), 250
            if verb == b"RCPT":
                code = self.server.refusals.get(line.decode().split("<")[1].split(">")[0], 250)
            elif verb == b"DATA":
                self.reply(354)
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(data, policy=email.policy.default)
                self.server.received.append(mail)
            self.reply(code)

    def reply(self, code):
        self.wfile.write(b"%d So it is\r\n" % code)
