# shellcheck shell=bash
# Paths and helpers for every lab script.

# One call for all paths, since the tests run lab/ctl at nearly every step.
LAB=${BASH_SOURCE[0]%common.sh}..
for lab_path in LAB ROOT LAB_STATE LAB_CACHE LAB_REAL_DATA; do IFS= read -rd '' "${lab_path?}"; done < <(
  realpath -mz -- "$LAB" "$LAB/.." "${LAB_STATE:-$LAB/.state/default}" \
    "${LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/harvester-vgpu-lab}" "${LAB_REAL_DATA:-$LAB/../../shared/real}"
)
export LAB ROOT LAB_STATE LAB_CACHE LAB_REAL_DATA
export NAMESPACE=harvester-system RELEASE=harvester-vgpu
export JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java
export PATH=$PATH:/usr/sbin:/sbin

say() { printf '%s\n' "$*" >&2; }

die() {
  say "lab: $*"
  exit 1
}

# wait_for SECONDS WHAT COMMAND...: the pause grows to a second, since each look slows down what it waits for.
# A look by the shell's own test costs nothing.
wait_for() {
  local limit=$1 what=$2 end=$((SECONDS + $1)) tenths=1
  shift 2
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || die "gave up after $limit s waiting for $what"
    sleep "$((tenths / 10)).$((tenths % 10))"
    [[ $1 == test ]] || ((tenths == 10)) || tenths=$((tenths + 1))
  done
}

# True outside a user namespace, where a process can be any user.
is_real_root() { [[ $EUID == 0 && $(</proc/self/uid_map) == *4294967295* ]]; }

# Some of a container's folders are closed even to their owner.
remove_tree() {
  find "$1" -type d ! -perm -u+rwx -exec chmod u+rwx {} ';'
  rm -rf "$1"
}

# render TEMPLATE NAME=VALUE...: prints the template with each @NAME@ filled in.
render() {
  local text pair
  text=$(<"$1")
  for pair in "${@:2}"; do text=${text//"@${pair%%=*}@"/"${pair#*=}"}; done
  printf '%s\n' "$text"
}

node_dir() { echo "$LAB_STATE/nodes/$1"; }

node_ip() { echo "10.88.0.$((10 + $(<"$(node_dir "$1")/index")))"; }

# A JVM for the simulator, which should take little from the two cores that it shares with the product.
lab_java() { "$JAVA" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xmx192m -Xmn8m "$@"; }
