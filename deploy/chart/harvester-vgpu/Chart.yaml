apiVersion: v2
name: harvester-vgpu
description: Shares NVIDIA GPUs among the virtual machines of Harvester and KubeVirt
type: application
version: 0.1.0
appVersion: 0.1.0
annotations:
  artifacthub.io/license: Apache-2.0
