# Like the real one it has no readiness probe.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvidia-driver-runtime
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels: {app: nvidia-driver-daemonset}
  template:
    metadata:
      labels: {app: nvidia-driver-daemonset}
    spec:
      automountServiceAccountToken: false
      # Time enough to switch off the VFs of every card.
      terminationGracePeriodSeconds: 120
      nodeSelector:
        sriovgpu.harvesterhci.io/driver-needed: "true"
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: lab/no-driver-pod, operator: DoesNotExist}
      containers:
        - name: nvidia-driver-ctr
          image: localhost/guest:lab
          imagePullPolicy: Never
          command: [/bin/driver]
          env:
            - {name: DRIVER_LOCATION, value: {{ .Values.driverLocation | default "" | quote }}}
          volumeMounts:
            - {name: sys, mountPath: /gpu/sys}
      volumes:
        - name: sys
          hostPath: {path: /run/gpu-host/sys}
