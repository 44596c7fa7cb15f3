# Adds harvester-vgpu to Harvester's list of add-ons, switched off. deploy/package fills in the addresses.
apiVersion: harvesterhci.io/v1beta1
kind: Addon
metadata:
  name: harvester-vgpu
  namespace: harvester-system
  labels:
    # Without this label Harvester refuses to delete an Addon.
    addon.harvesterhci.io/experimental: "true"
    addon.harvesterhci.io/displayName: harvester-vgpu
spec:
  enabled: false
  repo: "https://charts.example.com"
  chart: harvester-vgpu
  version: "0.1.0"
  valuesContent: |
    image:
      repository: "registry.example.com/harvester-vgpu"
    # Once it is on, kubectl vgpu take-over --all takes the nodes over from Harvester's pcidevices-controller. It sets:
    # ownedNodes: "*"
