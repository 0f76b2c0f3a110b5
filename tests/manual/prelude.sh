# Runs before a page's samples, and does for them what a reader would do in other terminals.
set -Eeuo pipefail
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR

# A line that serves takes the place of the last server, and the page goes on once it listens. `--view` opens no window.
tickd() {
  if [[ $1 != serve && " $* " != *" --serve "* ]]; then
    command tickd "$@"
    return
  fi
  if [[ -v server ]]; then
    kill -KILL "$server"
    wait "$server" || true
  fi
  local output line
  exec {output}< <(TICKD_VIEWER_BIN=$PATH/idle-window exec tickd "$@")
  server=$!
  read -r line <&"$output"
  [[ $line == "listening on "* ]]
}

# The viewer draws small pictures, and takes a screenshot where it would open a window.
tickd-viewer() {
  [[ " $* " =~ \ --(screenshot|video)\  ]] || set -- "$@" --screenshot window.png
  command tickd-viewer --size 64x48 "$@"
}

fails() {
  ! "$@"
}

streams() {
  read -r < <("$@")
}

tickd serve
