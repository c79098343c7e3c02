# Peers with lasting disks. This file has not been applied to a cluster.
#
# Set `image` to one of yours that has the `pocketzoo` command on its PATH. Then:
#   kubectl create secret generic pocketzoo --from-literal=secret="$(openssl rand -hex 32)" --from-literal=next=
#   kubectl apply -f statefulset.yaml
#
# Clients connect to zoo:2181. Any pod can reach that port and the status page unless a NetworkPolicy says otherwise.
apiVersion: v1
kind: Service
metadata: { name: zoo }
spec:
  clusterIP: None
  # The peers trust this name to list every running pod, unready and terminating ones too.
  publishNotReadyAddresses: true
  selector: { app: zoo }
  ports:
    - { name: client, port: 2181 }
    - { name: peer, port: 2888 }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: zoo }
data:
  zoo.cfg: |
    dataDir=/data/zoo
    clientPort=2181
    tickTime=500
    syncLimit=4
    maxSessionTimeout=60000
    pocketzoo.discover=zoo:2888
    pocketzoo.secretFile=/etc/zoo-secret/secret
    pocketzoo.nextSecretFile=/etc/zoo-secret/next
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: zoo }
spec:
  # Draining nodes then keeps the quorum.
  maxUnavailable: 1
  selector:
    matchLabels: { app: zoo }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: zoo }
spec:
  serviceName: zoo
  replicas: 3
  # No pod is ready until three have met, so they must not wait for each other. Updates still go one at a time.
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: zoo }
  template:
    metadata:
      labels: { app: zoo }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          # With fewer than three usable nodes, a pod waits rather than share one. Remove this line to try it on one node.
          minDomains: 3
          # By default a tainted node counts as empty, which would limit every other node to one pod.
          nodeTaintsPolicy: Honor
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: { app: zoo }
      containers:
        - name: zoo
          image: your-image-with-pocketzoo
          # With the node as its zone, the voters are on different nodes even if there are more pods than nodes.
          command: ["pocketzoo", "serve", "/etc/zoo/zoo.cfg", "--zone=$(NODE_NAME)", "--http=0.0.0.0:8080"]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: { fieldPath: spec.nodeName }
          # Loading a large tree takes time, and the peer answers nothing meanwhile.
          startupProbe:
            httpGet: { path: /live, port: 8080 }
            periodSeconds: 2
            failureThreshold: 150
          # /live does not depend on the quorum, since a restart would not bring that back.
          livenessProbe:
            httpGet: { path: /live, port: 8080 }
            timeoutSeconds: 6
          readinessProbe:
            httpGet: { path: /ready, port: 8080 }
            periodSeconds: 2
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/zoo }
            # A mounted secret can be changed with no restart. A variable or a subPath is never updated.
            - { name: secret, mountPath: /etc/zoo-secret }
      volumes:
        - name: config
          configMap: { name: zoo }
        - name: secret
          secret: { secretName: pocketzoo }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
