# What KubeVirt's webhook refuses of instances.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: instance-memory
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachineinstances], operations: [CREATE]}
  validations:
    - message: the instance has no memory
      expression: >-
        object.spec.domain.?memory.?guest.hasValue() || object.spec.domain.?memory.?hugepages.hasValue()
        || ['requests', 'limits'].exists(kind, object.spec.domain.?resources[?kind].?memory.hasValue())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: instance-memory
spec:
  policyName: instance-memory
  validationActions: [Deny]
