{{- if include "vgpu.isOn" (list . "policies") }}
{{ include "vgpu.policy" (list . "identity") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources: [sriovgpudevices, vgpudevices, migconfigurations]
        operations: [CREATE, UPDATE]
  variables:
    - name: field
      expression: "request.resource.resource == 'migconfigurations' ? 'gpuAddress' : 'address'"
    # As node, address and parent address, each '' if it is absent.
    {{- range $name, $object := dict "now" "object" "before" "oldObject" }}
    - name: {{ $name }}
      expression: >-
        ['nodeName', variables.field, 'parentGPUDeviceAddress'].map(key,
          {{ $object }} != null && has({{ $object }}.spec) && key in dyn({{ $object }}.spec) && type(dyn({{ $object }}.spec)[key]) == string
          ? string(dyn({{ $object }}.spec)[key]) : '')
    {{- end }}
    - name: isAddress
      expression: variables.now.map(text, text.matches('^[0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[01][0-9a-fA-F][.][0-7]$'))
    # The name of the object of each address. nvidia-smi prints eight digits of the domain, and the kernel four.
    - name: names
      expression: >-
        variables.now.map(text, variables.now[0] + '-'
          + (text.matches('^0000[0-9a-fA-F]{4}:') ? text.substring(4) : text).lowerAscii().replace(':', '').replace('.', ''))
    # A node name this long is cut short in the names of its objects.
    - name: fitsName
      expression: >-
        size(variables.now[0]) > 239 || object.metadata.name == variables.names[1]
        || (request.resource.resource == 'vgpudevices' && object.metadata.name.matches('-[0-9]{2}$')
          && object.metadata.name.substring(0, size(object.metadata.name) - 3) == variables.names[1])
    - name: isNew
      expression: oldObject == null
  # A field of a stored object may still be changed to the value that its name stands for, to repair it.
  validations:
    - expression: >-
        variables.isNew || (variables.now[0] == variables.before[0] && variables.now[1] == variables.before[1])
        || (variables.fitsName && size(variables.now[0]) <= 239 && !variables.now[1].matches('[A-F]|^0000[0-9a-f]'))
      messageExpression: >-
        'spec.nodeName and spec.' + variables.field + ' cannot be changed, because the object stands for the device that it'
        + ' is named after. Undo that edit, and edit the object of the other device instead.'
    - expression: >-
        variables.isNew || variables.now[2] == variables.before[2]
        || oldObject.metadata.?labels[?'harvesterhci.io/parentSRIOVGPUDevice'].orValue('') == variables.names[2]
      message: spec.parentGPUDeviceAddress cannot be changed. Undo that edit, and use a VGPUDevice of the other GPU instead.
    - expression: >-
        !variables.isNew || (size(variables.now[0]) <= 253 && variables.now[0].matches('^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$'))
      message: spec.nodeName is not the name of a node. Use one from kubectl get nodes.
    - expression: (!variables.isNew && variables.now[1] == variables.before[1]) || variables.isAddress[1]
      messageExpression: >-
        'spec.' + variables.field + ' is not a PCI address. Write it as the kernel does, such as 0000:08:00.0.'
    - expression: >-
        request.resource.resource != 'vgpudevices' || (!variables.isNew && variables.now[2] == variables.before[2])
        || variables.isAddress[2]
      message: spec.parentGPUDeviceAddress is not a PCI address. Write it as the kernel does, such as 0000:08:00.0.
    - expression: "!variables.isNew || variables.fitsName"
      messageExpression: "'The object of this node and address must be named ' + variables.names[1] + '. Rename it, or correct its spec.'"
{{- end }}
