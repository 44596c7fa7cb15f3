# shellcheck shell=bash
# What must be on the machine, and built, before a lab can start.

# Stops with one message that names everything that is missing.
check_prerequisites() {
  [[ $(uname -sm) == "Linux x86_64" ]] || die "the lab needs Linux on x86-64"
  local pair path missing=() userns=()
  for pair in mvn:maven unshare:util-linux nsenter:util-linux setsid:util-linux flock:util-linux ip:iproute2 \
    openssl:openssl jq:jq pgrep:procps; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair%:*} (Debian: ${pair#*:})")
  done
  if ! "$JAVA" --list-modules 2>/dev/null | grep -E '^jdk.jlink@(1[7-9]|[2-9][0-9])' >/dev/null; then
    missing+=("a JDK, 17 or later (Debian: openjdk-17-jdk-headless)")
  fi
  [[ -r /dev/fuse && -w /dev/fuse ]] || missing+=("access to /dev/fuse (load the fuse module; mode 0666, or run as root)")
  is_real_root || userns=(--user --map-root-user)
  if command -v unshare >/dev/null && ! unshare "${userns[@]}" --mount --net --pid --fork true 2>/dev/null; then
    missing+=("the right to create namespaces (allow unprivileged user namespaces, or run as root)")
  fi
  ((${#missing[@]} == 0)) || die "this machine lacks:$(printf '\n  %s' "${missing[@]}")"
  for path in "$ROOT" "$LAB_STATE" "$LAB_CACHE"; do
    case $path in
      /run/* | /var/lib/* | /var/log/* | /dev/*) die "lab nodes have their own /run, /var/lib, /var/log and /dev; move $path" ;;
    esac
  done
}

# Prints the path of the newest file in deploy/target with this ending.
artifact() {
  find "$ROOT/deploy/target" -maxdepth 1 -name "harvester-vgpu-*$1" -printf '%T@ %p\n' 2>/dev/null |
    sort -n | tail -1 | cut -d' ' -f2-
}

is_built() {
  local image
  image=$(artifact -image.tar)
  [[ -n $image && -f $LAB/simulator/target/simulator.jar && -f $LAB/kubevirt/target/kubevirt.jar ]] &&
    [[ -f $LAB/harvester/target/harvester.jar && -f $LAB/faults/target/faults.jar ]] &&
    [[ -f $LAB/benchmarks/target/benchmarks.jar ]] &&
    [[ -z $(find "$ROOT" \( -name target -o -name '.?*' \) ! -path "$ROOT" -prune -o -type f -newer "$image" \
      \( -name pom.xml -o -path '*/src/main/*' -o -path '*/scenario/*' -o -path "$ROOT/deploy/*" \) -print -quit) ]]
}

# Two labs that start together must not build into the same folders.
ensure_built() { (flock 9 && build_if_needed) 9<"$LAB"; }

build_if_needed() {
  is_built && return
  say "Building"
  local output
  output=$(cd "$ROOT" && mvn --batch-mode --quiet -DskipTests package 2>&1) || die "the build failed:"$'\n'"$output"
}
