# Applied by each pod of the stand-in for stock when it starts.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: pcidevices-mutator
webhooks:
  - name: mutator.pcidevices.harvesterhci.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig:
      caBundle: "@CA@"
      service: {namespace: harvester-system, name: pcidevices-webhook, port: 8443, path: /v1/webhook/mutation}
    rules:
      - {apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines], operations: [CREATE, UPDATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: pcidevices-validator
webhooks:
  - name: validator.pcidevices.harvesterhci.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig:
      caBundle: "@CA@"
      service: {namespace: harvester-system, name: pcidevices-webhook, port: 8443, path: /v1/webhook/validation}
    rules:
      - {apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines], operations: [CREATE, UPDATE]}
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources: [sriovgpudevices, vgpudevices, sriovnetworkdevices, usbdeviceclaims]
        operations: [UPDATE, DELETE]
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources: [pcideviceclaims]
        operations: [CREATE, DELETE]
      - {apiGroups: [devices.harvesterhci.io], apiVersions: [v1beta1], resources: [usbdevices], operations: [DELETE]}
