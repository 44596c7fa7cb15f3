# shellcheck shell=bash
# The one image of the lab's own pods (sandboxes, the driver, launchers): BusyBox and the scripts in lab/guest.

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

# make_guest_image ARCHIVE
make_guest_image() (
  umask 022
  work=$LAB_STATE/guest
  make_guest_root "$work/root"
  tar -C "$work/root" --owner=0 --group=0 --numeric-owner -cf "$work/layer.tar" .
  jq -n --arg layer "sha256:$(sha256sum <"$work/layer.tar" | cut -c-64)" '{
    architecture: "amd64", os: "linux", rootfs: {type: "layers", diff_ids: [$layer]},
    config: {Env: ["PATH=/bin"], Entrypoint: ["/bin/sleep", "2147483647"]}
  }' >"$work/config.json"
  echo '[{"Config": "config.json", "RepoTags": ["localhost/guest:lab"], "Layers": ["layer.tar"]}]' >"$work/manifest.json"
  tar -C "$work" -cf "$1" manifest.json config.json layer.tar
  rm -r "$work"
)
