# shellcheck shell=bash
# Starting, entering and ending the namespaces that hold a lab. Everything in it dies with its first process.

# Sets `started` to a process's start time, which guards against an id that has been reused.
read_start_time() {
  local fields
  read -ra fields 2>/dev/null <"/proc/$1/stat" && started=${fields[21]}
}

# Sets `pid` to the id of the lab's first process. Tests enter the lab thousands of times, so this starts no program.
find_lab() {
  local noted started
  read -r pid noted 2>/dev/null <"$LAB_STATE/pid" && read_start_time "$pid" && [[ $started == "$noted" ]]
}

# Sets `environment` to the arguments by which env makes a command use the lab, and nothing of the user's cluster.
lab_environment() {
  environment=(-u http_proxy -u https_proxy -u all_proxy -u HTTP_PROXY -u HTTPS_PROXY -u ALL_PROXY
    -u KUBERNETES_MASTER -u KUBERNETES_SERVICE_HOST -u HELM_KUBECONTEXT -u HELM_KUBEAPISERVER -u HELM_NAMESPACE
    "PATH=$LAB_STATE/dist/bin:$LAB_CACHE/bin:$PATH" "KUBECONFIG=$LAB_STATE/pki/admin.conf"
    "KUBECACHEDIR=$LAB_STATE/cache/kubectl" "HELM_CACHE_HOME=$LAB_STATE/cache/helm")
}

start_namespaces() {
  local userns=() environment pid started
  is_real_root || userns=(--user --map-root-user)
  lab_environment
  setsid env "${environment[@]}" unshare "${userns[@]}" --mount --net --pid --uts --ipc --fork --kill-child \
    --mount-proc "$LAB/inside/control-plane" </dev/null >"$LAB_STATE/log/lab.log" 2>&1 &
  disown
  until pid=$(pgrep -P $!); do
    [[ -e /proc/$! ]] || die "the lab did not start: $(<"$LAB_STATE/log/lab.log")"
  done
  read_start_time "$pid"
  echo "$pid $started" >"$LAB_STATE/pid"
}

in_lab() {
  local pid userns=() environment
  find_lab || die "no lab is running; start one with: lab/ctl up node1=a2"
  is_real_root || userns=(--user --preserve-credentials)
  lab_environment
  nsenter --target "$pid" "${userns[@]}" --mount --net --pid --uts --ipc env -C "$PWD" "${environment[@]}" "$@"
}

# Sets `node_pid` to the id, within the lab, of a node's first process.
find_node() {
  local pid
  find_lab || die "no lab is running; start one with: lab/ctl up node1=a2"
  read -r node_pid 2>/dev/null <"$LAB_STATE/nodes/$1/pid" ||
    die "the lab has no node \"$1\"; it has: $(cd "$LAB_STATE/nodes" && echo *)"
}

# in_node NODE COMMAND...
in_node() {
  local node_pid
  find_node "$1"
  in_lab nsenter --target "$node_pid" --mount --net --pid --uts --ipc env -C "$PWD" "${@:2}"
}

has_ended() { [[ ! -e /proc/$1 ]]; }

# Ends the lab, and with it every process, mount and interface in it, and deletes its state.
down() {
  local pid
  if find_lab; then
    kill -KILL "$pid"
    wait_for 60 "the lab to end" has_ended "$pid"
  fi
  [[ -e $LAB_STATE ]] || return 0
  if [[ -e $LAB_STATE/is-lab-state ]]; then
    remove_tree "$LAB_STATE"
  else
    rmdir "$LAB_STATE" 2>/dev/null || die "$LAB_STATE is not a lab's state directory; choose another LAB_STATE"
  fi
  rmdir "$LAB/.state" 2>/dev/null || true
}

# save_logs DIRECTORY: the logs of the lab's programs and of every pod.
save_logs() {
  local node
  mkdir -p "$1"
  cp -r "$LAB_STATE/log/." "$1"
  for node in "$LAB_STATE"/nodes/*; do
    [[ ! -d $node/log/pods ]] || cp -r "$node/log/pods/." "$1/pods-$(basename "$node")"
  done
}
