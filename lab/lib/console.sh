# shellcheck shell=bash
# lab/ctl console: vgpu ui in the lab, and a relay from the same port of this machine's loopback.

# in_background LOG COMMAND...
in_background() { ("${@:2}" </dev/null >"$1" 2>&1 &) }

# Runs among the lab's processes, so that it ends with them, but on this machine's network.
beside_lab() {
  local pid userns=()
  find_lab
  is_real_root || userns=(--user --preserve-credentials)
  nsenter --target "$pid" "${userns[@]}" --pid "$@"
}

# Prints the address. The lab has no route to this machine, so a Unix socket joins the two ports.
start_console() {
  local directory port socat=$LAB_CACHE/bin/socat
  in_lab true
  ensure_tools socat
  directory=$(mktemp -d "$LAB_STATE/console-XXXX")
  # A socket's path is limited to about 100 characters.
  cd "$directory" || exit
  for port in $(shuf -i 20000-29999 -n 20) none; do
    [[ $port != none ]] || die "could not listen on this machine's loopback: $(tail -1 outer.log)"
    rm -f outer.log
    in_background outer.log beside_lab setsid "$socat" -d -d "TCP4-LISTEN:$port,bind=127.0.0.1,fork" UNIX-CONNECT:relay
    wait_for 30 "the relay" grep -E 'listening on| E ' outer.log
    ! grep -q 'listening on' outer.log || break
  done
  in_background inner.log in_lab setsid "$socat" UNIX-LISTEN:relay,fork "TCP4:127.0.0.1:$port"
  # shellcheck disable=SC2016 # The inner shell expands these.
  in_background ui.log in_lab setsid sh -c 'vgpu ui "$@"; echo ended' sh --port "$port" "$@"
  wait_for 60 "the console" grep -E '^(http://|ended$)' ui.log
  wait_for 30 "the relay" test -S relay
  grep '^http://' ui.log || die "$(head -1 ui.log)"
}
