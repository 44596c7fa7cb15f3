# What Harvester's webhook refuses of VMs, from 1.7. One with an instancetype passes, as it does on plain KubeVirt.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: vm-memory
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines], operations: [CREATE, UPDATE]}
  validations:
    - message: either memory.guest or resources.limits.memory must be set
      expression: >-
        has(object.spec.instancetype) || object.spec.template.spec.domain.?memory.?guest.hasValue()
        || object.spec.template.spec.domain.?resources.?limits.?memory.hasValue()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: vm-memory
spec:
  policyName: vm-memory
  validationActions: [Deny]
