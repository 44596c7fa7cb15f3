apiVersion: v1
kind: Namespace
metadata:
  name: "@NAMESPACE@"
---
apiVersion: kubevirt.io/v1
kind: KubeVirt
metadata:
  name: kubevirt
  namespace: "@NAMESPACE@"
spec:
  configuration:
    developerConfiguration:
      featureGates: [HostDevices]
