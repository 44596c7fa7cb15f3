# shellcheck shell=bash
# The image of the lab's small pods (sandboxes, the driver, launchers): BusyBox and the scripts in lab/guest.

# make_guest_root DIRECTORY
make_guest_root() {
  local applet
  mkdir -p "$1/bin"
  install -d -m 1777 "$1/tmp"
  cp -L "$LAB_CACHE/bin/busybox" "$1/bin/"
  for applet in $("$1/bin/busybox" --list); do
    [[ $applet == busybox ]] || ln -s busybox "$1/bin/$applet"
  done
  install "$LAB"/guest/{simulator,driver,launcher,nvidia-smi} "$1/bin/"
  install -D "$LAB/guest/sriov-manage" "$1/usr/lib/nvidia/sriov-manage"
}

# add_host_programs ROOT: what an agent runs under the root of a simulated node, with or without a driver there.
add_host_programs() {
  local name
  install -D --target-directory "$1/bin" "$LAB_CACHE/bin/busybox" "$LAB/guest/simulator"
  for name in sh dd sleep timeout; do ln -sf busybox "$1/bin/$name"; done
  for name in modprobe nsenter ip; do install "$LAB/guest/host-program" "$1/bin/$name"; done
  ln -s . "$1/gpu"
}

# make_guest_image WORK ARCHIVE
make_guest_image() (
  umask 022
  make_guest_root "$1/root"
  pack_image "$1" "$2" '["/bin/sleep", "2147483647"]' localhost/guest:lab
)

# pack_image WORK ARCHIVE ENTRYPOINT_JSON TAG...: makes an image of WORK/root, and deletes WORK.
pack_image() {
  local work=$1
  tar -C "$work/root" --owner=0 --group=0 --numeric-owner -cf "$work/layer.tar" .
  jq -n --arg layer "sha256:$(sha256sum <"$work/layer.tar" | cut -c-64)" --argjson entrypoint "$3" '{
    architecture: "amd64", os: "linux", rootfs: {type: "layers", diff_ids: [$layer]},
    config: {Env: ["PATH=/bin"], Entrypoint: $entrypoint}
  }' >"$work/config.json"
  jq -n '[{Config: "config.json", RepoTags: $ARGS.positional, Layers: ["layer.tar"]}]' --args "${@:4}" >"$work/manifest.json"
  tar -C "$work" -cf "$2" manifest.json config.json layer.tar
  rm -rf "$work"
}
