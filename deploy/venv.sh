# The other scripts source this file. It changes to the checkout's folder and defines
# install_requirements, which creates .venv and installs a requirements file whenever it has changed.
cd "$(dirname "$0")/.."

install_requirements() {
    if [ ! -x .venv/bin/pip ]; then
        for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11 ""; do
            [ -n "$python" ] || { echo "Plainlink needs Python 3.11 or newer." >&2; exit 1; }
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$python" -m venv .venv
    fi
    if ! cmp -s "$1" ".venv/$1"; then
        echo "Installing $1 into .venv" >&2
        .venv/bin/python -m pip install --quiet --disable-pip-version-check -r "$1" >&2
        cp "$1" ".venv/$1"
    fi
}
