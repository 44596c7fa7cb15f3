{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Chart.Name }}
  labels:
    app.kubernetes.io/name: {{ .Chart.Name }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .Chart.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {{ .Chart.Name }}
    spec:
      serviceAccountName: {{ .Chart.Name }}
      affinity: {{ toJson .Values.affinity }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: agent
          image: localhost/harvester-pcidevices:{{ $tag }}
          imagePullPolicy: Never
          args: [{{ $tag | quote }}, $(NODE_NAME)]
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          readinessProbe:
            tcpSocket: {port: 8443}
            periodSeconds: 1
          volumeMounts:
            - {name: sys, mountPath: /gpu/sys}
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
      volumes:
        - name: sys
          hostPath: {path: /run/gpu-host/sys}
        - name: device-plugins
          hostPath: {path: /var/lib/kubelet/device-plugins}
