# shellcheck shell=bash
# Keeps a kubelet from changing the machine that the lab runs on. It prevents accidents, and is no sandbox.

require_own_namespaces() { [[ $$ == 1 ]] || die "$0 must be started by lab/ctl up"; }

guard_cgroups() {
  local mount_point
  while read -r mount_point; do
    mount -o remount,bind,ro "$mount_point"
  done <<<"$(awk '$5 ~ "^/sys(/fs/cgroup.*)?$" {print $5}' /proc/self/mountinfo)"
}

# Needed for each fresh /proc. Only /proc/sys/net, which is private to a network namespace, stays writable.
guard_sysctls() {
  local setting
  mount --bind /proc/sys/net /proc/sys/net
  mount --rbind /proc/sys /proc/sys
  mount -o remount,bind,ro /proc/sys
  mkdir /run/sysctl
  # The kubelet insists on these values, so it is shown plain files that hold them.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    echo "${setting#*=}" >"/run/sysctl/$(basename "${setting%=*}")"
    mount --bind "/run/sysctl/$(basename "${setting%=*}")" "/proc/sys/${setting%=*}"
  done
}

# So that /dev/vfio can be filled, and privileged pods do not get the machine's disks.
make_private_dev() {
  local device
  mkdir /run/dev
  mount -t tmpfs -o mode=755 tmpfs /run/dev
  mkdir /run/dev/{pts,shm,vfio}
  for device in null zero full random urandom tty kmsg fuse; do
    [[ -e /dev/$device ]] || continue
    touch "/run/dev/$device"
    mount --bind "/dev/$device" "/run/dev/$device"
  done
  mount -t devpts -o newinstance,ptmxmode=0666 devpts /run/dev/pts
  ln -s pts/ptmx /run/dev/ptmx
  ln -s /proc/self/fd /run/dev/fd
  ln -s /dev/null /run/dev/vfio/vfio
  mount --move /run/dev /dev
}
