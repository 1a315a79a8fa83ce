"""Playwright starts this script in place of Chromium: `launcher.py FOLDER CHROMIUM FLAG...`.

Playwright neither tells us Chromium's process id nor starts it as another user, so this does both
and then becomes Chromium.
"""

import os
import pwd
import re
import subprocess
import sys
from pathlib import Path

UNPRIVILEGED_USER = "nobody"


def become_chromium(folder: Path, command: list[str]) -> None:
    # Playwright has made this process the leader of a new process group.
    (folder / "group").write_text(str(os.getpid()))
    # If the machine runs out of memory, the kernel should end Chromium and nothing else.
    Path("/proc/self/oom_score_adj").write_text("1000")
    home = folder / "home"
    home.mkdir(mode=0o700)
    os.chdir(home)
    if os.geteuid() == 0:
        # Chromium has no sandbox when it runs as root.
        user = pwd.getpwnam(UNPRIVILEGED_USER)
        folder.chmod(0o711)
        os.chown(home, user.pw_uid, user.pw_gid)
        os.setgroups([])
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)
    # These two keep all that Chromium writes inside the folder, which is deleted afterwards.
    environment = {"HOME": str(home), "TMPDIR": str(home)}
    program, *flags = command
    # If Chromium is broken, this prints nothing, and starting it below says why.
    version = subprocess.run([program, "--version"], env=environment, capture_output=True)
    major = re.sub(r"^\D*(\d*).*", r"\1", version.stdout.decode(), flags=re.DOTALL)
    flags = [flag.replace("{major}", major) for flag in flags]
    os.execve(program, [program, *flags, f"--user-data-dir={home}/profile"], environment)


if __name__ == "__main__":
    become_chromium(Path(sys.argv[1]), sys.argv[2:])
