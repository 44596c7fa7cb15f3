# shellcheck shell=bash
# The stand-in for stock, which is Harvester's pcidevices-controller.

declare -rA STOCK_TAGS=(["1.5.0"]=v1.5.0 ["1.7"]=v1.7.1 ["1.8"]=v1.8.1)
readonly STOCK_CHART=harvester-pcidevices-controller

# make_stock_image ARCHIVE: one image under every tag, so that a change of image.tag is an upgrade.
make_stock_image() (
  umask 022
  files=$LAB_STATE/stock/root
  mkdir -p "$files/etc/stock"
  # Only Java and the C library.
  cp -r "$ROOT/deploy/target/rootfs/system/." "$files"
  # Its class-data archive holds only with these paths and times.
  cp -r --preserve=timestamps "$LAB_STATE/kit/harvester" "$files/"
  cp "$LAB_REAL_DATA/crds/stock-devices.yaml" "$files/etc/stock/crds.yaml"
  cp "$LAB/manifests/stock-crds.yaml" "$files/etc/stock/more-crds.yaml"
  render "$LAB/manifests/stock-webhooks.yaml" "CA=$(base64 -w0 "$LAB_STATE/pki/ca.crt")" >"$files/etc/stock/webhooks.yaml"
  (
    cd "$LAB_STATE/pki" || exit
    new_certificate stock /CN=pcidevices-webhook "DNS:pcidevices-webhook.$NAMESPACE.svc"
    openssl pkcs12 -export -in stock.crt -inkey stock.key -passout pass:lab -out "$files/etc/stock/webhook.p12"
  )
  pack_image "$LAB_STATE/stock" "$1" '["/opt/java/bin/java", "-Xmx192m", "-XX:SharedArchiveFile=harvester/harvester.jsa",
    "-cp", "harvester/harvester.jar", "io.harvesterhci.vgpu.lab.harvester.stock.StockMain"]' \
    "${STOCK_TAGS[@]/#/localhost/harvester-pcidevices:}"
)

has_stock_webhook() {
  in_lab kubectl --namespace "$NAMESPACE" get endpointslices --selector kubernetes.io/service-name=pcidevices-webhook -o json |
    jq -e 'any(.items[].endpoints[]?; .conditions.ready)'
}

# install_stock TAG
install_stock() {
  apply_harvester_addon pcidevices-controller "$STOCK_CHART" "image:\n  tag: $1\n"
  await_addon pcidevices-controller
  await_rollout "daemonset/$STOCK_CHART"
  wait_for 60 "stock's webhook" has_stock_webhook
}
