{{- $wanted := include "vgpu.switch" (list "nodeLabels.rule" (include "vgpu.value" (list . "nodeLabels" "rule" false))) -}}
{{- if and $wanted (include "vgpu.labelWriter" .) }}
{{- if not (.Capabilities.APIVersions.Has "nfd.k8s-sigs.io/v1alpha1") }}
{{- fail "nodeLabels.rule needs Node Feature Discovery, and this cluster has no nfd.k8s-sigs.io/v1alpha1. Install it, or set the value to false." }}
{{- end }}
{{- /* NVIDIA gives each architecture its own ranges of PCI device ids. */}}
{{- $families := dict "pascal" "15f|1[bc]" "volta" "1d[89a-f]" "turing" "1[ef]|21" "ampere" "2[0245]" "hopper" "23" "ada" "2[678]" "blackwell" "2[9a-f]|31" }}
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeatureRule
metadata:
  {{- include "vgpu.metadata" (list . "gpus") | nindent 2 }}
spec:
  rules:
    {{- range $family, $ids := $families }}
    - name: harvester-vgpu {{ $family }}
      labels:
        vgpu.harvesterhci.io/family.{{ $family }}: "true"
      matchFeatures:
        - feature: pci.device
          matchExpressions:
            vendor: {op: In, value: [10de]}
            class: {op: In, value: ["0300", "0302"]}
            device: {op: InRegexp, value: ["^({{ $ids }})"]}
    {{- end }}
    {{- /* These read the feature file. They are named apart from the plugins' resources, so that each has one writer. */}}
    {{- if include "vgpu.featureDir" . }}
    {{- range $resource, $label := dict "gpus" "gpu.count" "framebuffer-mib" "gpu.framebuffer-total" }}
    - name: harvester-vgpu {{ $resource }}
      extendedResources:
        vgpu.harvesterhci.io/{{ $resource }}: "@local.label.vgpu.harvesterhci.io/{{ $label }}"
      matchFeatures:
        - feature: local.label
          matchExpressions:
            vgpu.harvesterhci.io/{{ $label }}: {op: Exists}
    {{- end }}
    {{- end }}
{{- end }}
