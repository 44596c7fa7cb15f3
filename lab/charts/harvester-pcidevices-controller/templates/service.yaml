apiVersion: v1
kind: Service
metadata:
  name: pcidevices-webhook
spec:
  selector:
    app.kubernetes.io/name: {{ .Chart.Name }}
  ports:
    - port: 8443
