# shellcheck shell=bash
# The lab's certificates and kubeconfigs, in $LAB_STATE/pki.

new_key() { openssl ecparam -name prime256v1 -genkey -noout -out "$1.key"; }

# new_certificate NAME SUBJECT [ALTERNATIVE_NAMES]
new_certificate() {
  new_key "$1"
  openssl req -x509 -new -key "$1.key" -subj "$2" -CA ca.crt -CAkey ca.key -days 30 -out "$1.crt" \
    -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth \
    ${3:+-addext "subjectAltName=$3"}
}

# new_identity NAME SUBJECT [ALTERNATIVE_NAMES]: a certificate, and a kubeconfig that uses it.
new_identity() {
  new_certificate "$@"
  jq -n --arg pki "$PWD" --arg name "$1" '{
    apiVersion: "v1", kind: "Config", "current-context": "lab",
    contexts: [{name: "lab", context: {cluster: "lab", user: $name}}],
    clusters: [{name: "lab", cluster: {server: "https://10.96.0.1:443", "certificate-authority": "\($pki)/ca.crt"}}],
    users: [{name: $name, user: {"client-certificate": "\($pki)/\($name).crt", "client-key": "\($pki)/\($name).key"}}]
  }' >"$1.conf"
}

# make_pki NODE...
make_pki() (
  umask 077
  mkdir "$LAB_STATE/pki"
  cd "$LAB_STATE/pki" || exit
  new_key ca
  openssl req -x509 -new -key ca.key -subj /CN=lab-ca -days 30 -out ca.crt
  new_key accounts
  openssl ec -in accounts.key -pubout -out accounts.pub 2>/dev/null
  new_certificate apiserver /CN=kube-apiserver IP:10.88.0.1,IP:10.96.0.1,DNS:kubernetes.default.svc
  new_identity admin /O=system:masters/CN=admin
  new_identity controller-manager /CN=system:kube-controller-manager
  new_identity scheduler /CN=system:kube-scheduler
  for node; do
    new_identity "node-$node" "/O=system:nodes/CN=system:node:$node" "IP:$(node_ip "$node"),DNS:$node"
  done
)
