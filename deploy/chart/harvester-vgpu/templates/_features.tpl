{{/* An upgrade with --reuse-values leaves newer values out, so each is read with its default. These take ROOT. */}}

{{/* "true" or "false". Takes (list ROOT NAME). */}}
{{- define "vgpu.feature" -}}
{{- $name := index . 1 -}}
{{ include "vgpu.switch" (list (print $name ".enabled") (include "vgpu.value" (list (index . 0) $name "enabled" true))) | empty | not }}
{{- end }}

{{/* Takes (list ROOT SECTION KEY DEFAULT), and gives a list with commas between its items. */}}
{{- define "vgpu.value" -}}
{{- $values := (index . 0).Values.AsMap -}}
{{- $section := hasKey $values (index . 1) | ternary (get $values (index . 1)) dict -}}
{{- if not (kindIs "map" $section) -}}
{{- fail (printf "%s is %v, but must have keys, such as %s.enabled" (index . 1) $section (index . 1)) -}}
{{- end -}}
{{ dig (index . 2) (index . 3) $section | join "," }}
{{- end }}

{{/* Not empty if passthrough is on. Only Harvester has the kind Addon in that group. */}}
{{- define "vgpu.passthrough" -}}
{{- $choice := include "vgpu.value" (list . "passthrough" "enabled" "auto") | lower -}}
{{- if not (has $choice (list "auto" "true" "false")) -}}
{{- fail (printf "passthrough.enabled is %q, but must be auto, true or false" $choice) -}}
{{- end -}}
{{- if or (eq $choice "true") (and (eq $choice "auto") (.Capabilities.APIVersions.Has "harvesterhci.io/v1beta1/Addon")) }}on{{ end -}}
{{- end }}

{{/* auto, nfd or manager, and empty without the labels. */}}
{{- define "vgpu.labelWriter" -}}
{{- $writer := include "vgpu.value" (list . "nodeLabels" "writer" "auto") -}}
{{- if not (has $writer (list "auto" "nfd" "manager")) -}}
{{- fail (printf "nodeLabels.writer is %q, but must be auto, nfd or manager" $writer) -}}
{{- end -}}
{{- if eq (include "vgpu.feature" (list . "nodeLabels")) "true" }}{{ $writer }}{{ end -}}
{{- end }}

{{/* The node's directory for feature files, and empty if the agent is to write none. */}}
{{- define "vgpu.featureDir" -}}
{{- if has (include "vgpu.labelWriter" .) (list "auto" "nfd") -}}
{{- $directory := include "vgpu.value" (list . "nodeLabels" "featureDir" "/etc/kubernetes/node-feature-discovery/features.d") -}}
{{- if not (hasPrefix "/" $directory) -}}
{{- fail (printf "nodeLabels.featureDir is %q, but must be an absolute path" $directory) -}}
{{- end -}}
{{ print .Values.agent.hostRoot "/" $directory | clean }}
{{- end -}}
{{- end }}

{{- define "vgpu.nodeResourcesFlag" -}}
{{- $on := eq (include "vgpu.feature" (list . "nodeResources")) "true" -}}
{{- $plugins := $on | ternary (include "vgpu.value" (list . "nodeResources" "plugins" "*")) "" -}}
{{- $one := `\s*(\*|-?(GPU|RDMA))\s*` -}}
{{ include "vgpu.flag" (list "--node-resources" "nodeResources.plugins" $plugins (printf "^(?i)(%s(,%s)*)?$" $one $one) `a list of GPU, RDMA, -GPU, -RDMA and "*"`) }}
{{- end }}

{{- define "vgpu.monitoringMetadata" -}}
namespace: {{ .Release.Namespace | quote }}
{{ include "vgpu.metadata" (list . "metrics") }}
  {{- range $key, $value := dig "metrics" "labels" dict .Values.AsMap }}
  {{ quote $key }}: {{ toString $value | quote }}
  {{- end }}
{{- end }}
