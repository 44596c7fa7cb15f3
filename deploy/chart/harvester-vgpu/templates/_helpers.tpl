{{/* These take (list ROOT COMPONENT), where the component is "agent", "manager" or another part's name. */}}

{{/* Names do not depend on the release: a node can have only one hardware writer, so a cluster has only one. */}}
{{- define "vgpu.name" -}}
harvester-vgpu-{{ index . 1 }}
{{- end }}

{{- define "vgpu.selector" -}}
app.kubernetes.io/name: harvester-vgpu
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "vgpu.labels" -}}
{{- $root := index . 0 -}}
{{ include "vgpu.selector" . }}
app.kubernetes.io/instance: {{ $root.Release.Name | quote }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "vgpu.metadata" -}}
name: {{ include "vgpu.name" . }}
labels:
  {{- include "vgpu.labels" . | nindent 2 }}
{{- end }}

{{/* A flag whose value must have a form, or the pod would not start. Takes (list FLAG NAME VALUE PATTERN HINT). */}}
{{- define "vgpu.flag" -}}
{{- $value := index . 2 | default "" | toString -}}
{{- if not (regexMatch (index . 3) $value) -}}
{{- fail (printf "%s is %q, but must be %s" (index . 1) $value (index . 4)) -}}
{{- end -}}
{{ printf "%s=%s" (index . 0) $value | quote }}
{{- end }}

{{/* Takes (list FLAG NAME VALUE). */}}
{{- define "vgpu.duration" -}}
{{ include "vgpu.flag" (concat . (list "^[1-9][0-9]{0,4}[sm]$" "1 to 99999 seconds or minutes, such as 30s or 2m")) }}
{{- end }}

{{/* Takes (list FLAG NAME VALUE). */}}
{{- define "vgpu.objectName" -}}
{{ include "vgpu.flag" (concat . (list "^[a-z0-9][-a-z0-9]*$" "a name of lower-case letters, digits and hyphens")) }}
{{- end }}

{{/* Takes (list FLAG NAME VALUE). */}}
{{- define "vgpu.labelSelector" -}}
{{- $key := `([a-z0-9][-.a-z0-9]*/)?[A-Za-z0-9][-.\w]*` -}}
{{- $term := printf `\s*(!?\s*%s|%s\s*(==?|!=)\s*[-.\w]*|%s\s+(in|notin)\s*\([-.\w,\s]+\))\s*` $key $key $key -}}
{{ include "vgpu.flag" (concat . (list (printf "^%s(,%s)*$" $term $term) "a label selector as text, such as rack=a")) }}
{{- end }}

{{/*
Not empty if admission.NAME is on, as it also is where an upgrade with --reuse-values has left it out.
Takes (list ROOT NAME).
*/}}
{{- define "vgpu.isOn" -}}
{{- $root := index . 0 -}}
{{- if include "vgpu.switch" (list (print "admission." (index . 1)) (dig "admission" (index . 1) true $root.Values.AsMap)) -}}
{{- if semverCompare "<1.30.0-0" $root.Capabilities.KubeVersion.Version -}}
{{- fail (printf "admission.%s needs Kubernetes 1.30 or later, and this is %s. Set it to false to go without." (index . 1) $root.Capabilities.KubeVersion.Version) -}}
{{- end -}}
on
{{- end -}}
{{- end }}

{{/* Not empty for true. The text "false" would otherwise count as true. Takes (list NAME VALUE). */}}
{{- define "vgpu.switch" -}}
{{- $value := index . 1 | toString | lower -}}
{{- if not (has $value (list "true" "false")) -}}
{{- fail (printf "%s is %q, but must be true or false" (index . 0) $value) -}}
{{- end -}}
{{- if eq $value "true" }}on{{ end -}}
{{- end }}

{{/* The name under which the API server knows a component's requests. */}}
{{- define "vgpu.user" -}}
system:serviceaccount:{{ (index . 0).Release.Namespace }}:{{ include "vgpu.name" . }}
{{- end }}

{{/* How the name of every driver pod starts. It may be empty. */}}
{{- define "vgpu.driverPodPrefix" -}}
{{ .Values.driver.podPrefix | default (eq (toString .Values.driver.selector) "app=nvidia-driver-daemonset" | ternary "nvidia-driver-" "") }}
{{- end }}

{{/* Empty for none. An upgrade with --reuse-values may have left it out. */}}
{{- define "vgpu.driverAddon" -}}
{{ dig "driver" "addon" "nvidia-driver-toolkit" .Values.AsMap }}
{{- end }}

{{- define "vgpu.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy | quote }}
{{- end }}

{{/* The fields of a pod spec that both components have. */}}
{{- define "vgpu.pod" -}}
{{- $root := index . 0 -}}
{{- $values := index $root.Values (index . 1) -}}
serviceAccountName: {{ include "vgpu.name" . }}
priorityClassName: {{ $values.priorityClassName | quote }}
imagePullSecrets: {{ toJson $root.Values.image.pullSecrets }}
nodeSelector: {{ toJson $values.nodeSelector }}
tolerations: {{ toJson $values.tolerations }}
{{- end }}

{{/* The fields of a container that both components have. It ends inside args, for the caller to go on. */}}
{{- define "vgpu.container" -}}
{{- $root := index . 0 -}}
{{- $component := index . 1 -}}
name: {{ $component }}
{{ include "vgpu.image" $root }}
command:
  - /opt/java/bin/java
  - -XX:SharedArchiveFile=/opt/vgpu/{{ $component }}.jsa
  {{- /* On kernels from 6.12, older Java runtimes miss the container's limit, and size the heap by the node's memory. */}}
  - -XX:MaxRAM=$(MEMORY_LIMIT)
  {{- if eq $component "agent" }}
  {{- /* It allocates little once it runs. Reflection would make a class for each getter that Jackson calls. */}}
  - -Xms32m
  - -Xmn6m
  - -XX:MinHeapFreeRatio=15
  - -XX:MaxHeapFreeRatio=30
  - -XX:C1MaxInlineSize=20
  - -Dsun.reflect.inflationThreshold=2147483647
  {{- else }}
  {{- /* What a pass over the cluster allocates should die young, or webhooks would wait for full collections. */}}
  - -Xms64m
  - -Xmn32m
  {{- end }}
  - -jar
  - /usr/bin/vgpu
resources: {{ toJson (index $root.Values $component).resources }}
ports:
  - {name: health, containerPort: 8081}
startupProbe:
  httpGet: {path: /healthz, port: health}
  periodSeconds: 2
  failureThreshold: 90
livenessProbe:
  httpGet: {path: /healthz, port: health}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: health}
  periodSeconds: 5
  timeoutSeconds: 5
args:
  - {{ $component }}
  - --health-address=$(POD_IP)
  - --health-port=8081
  {{- $kubevirt := list $root.Values.kubevirt.namespace $root.Values.kubevirt.name | join "/" }}
  - {{ include "vgpu.flag" (list "--kubevirt" "kubevirt.namespace/kubevirt.name" $kubevirt "^[a-z0-9][-a-z0-9]*/[a-z0-9][-.a-z0-9]*$" "two names, such as harvester-system/kubevirt") }}
  - {{ include "vgpu.nodeResourcesFlag" $root }}
  - --passthrough={{ include "vgpu.passthrough" $root | empty | not }}
  - {{ include "vgpu.flag" (list "--log-level" "logLevel" $root.Values.logLevel "^(error|warn|info|debug)$" "error, warn, info or debug") }}
{{- end }}

{{/* A Role and its binding. Takes (list ROOT COMPONENT PURPOSE NAMESPACE), and ends inside rules. */}}
{{- define "vgpu.role" -}}
{{- $root := index . 0 -}}
{{- $name := printf "%s-%s" (include "vgpu.name" .) (index . 2) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ index . 3 | quote }}
  labels:
    {{- include "vgpu.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "vgpu.name" . }}, namespace: {{ $root.Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ index . 3 | quote }}
  labels:
    {{- include "vgpu.labels" . | nindent 4 }}
rules:
{{- end }}

{{/* A component's account, with a ClusterRole and its binding. It ends inside rules. */}}
{{- define "vgpu.account" -}}
{{- $root := index . 0 -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ $root.Release.Namespace | quote }}
  {{- include "vgpu.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "vgpu.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "vgpu.name" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "vgpu.name" . }}, namespace: {{ $root.Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "vgpu.metadata" . | nindent 2 }}
rules:
{{- end }}
