# What Harvester's webhook refuses of Addons.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: addon-changes
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [harvesterhci.io], apiVersions: [v1beta1], resources: [addons], operations: [UPDATE, DELETE]}
  validations:
    - message: the chart of an Addon cannot be changed
      expression: request.operation != 'UPDATE' || object.spec.chart == oldObject.spec.chart
    - message: an Addon cannot be changed while an operation is in progress
      expression: >-
        request.operation != 'UPDATE' ||
        !oldObject.?status.?conditions.orValue([]).exists(c, c.type == 'InProgress' && c.status == 'True')
    - message: only an Addon with the label addon.harvesterhci.io/experimental=true can be deleted
      expression: >-
        request.operation != 'DELETE' ||
        oldObject.metadata.?labels[?'addon.harvesterhci.io/experimental'].orValue('') == 'true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: addon-changes
spec:
  policyName: addon-changes
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: one-addon-per-chart
spec:
  # The API server takes up to 30 s to learn of a new kind of parameter, and would refuse every Addon until then.
  failurePolicy: Ignore
  paramKind: {apiVersion: harvesterhci.io/v1beta1, kind: Addon}
  matchConstraints:
    resourceRules:
      - {apiGroups: [harvesterhci.io], apiVersions: [v1beta1], resources: [addons], operations: [CREATE]}
  validations:
    - messageExpression: "'the Addon ' + params.metadata.name + ' already has this chart'"
      expression: >-
        params.spec.chart != object.spec.chart ||
        (params.metadata.name == object.metadata.name && params.metadata.namespace == request.namespace)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: one-addon-per-chart
spec:
  policyName: one-addon-per-chart
  validationActions: [Deny]
  paramRef: {namespace: harvester-system, selector: {}, parameterNotFoundAction: Allow}
