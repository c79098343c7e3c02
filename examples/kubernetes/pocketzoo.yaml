# Three peers. NOT RUN HERE: this file has not been applied to a cluster.
#
# Set `image` to one of yours that has a shell and the `pocketzoo` command on its PATH. Then:
#   kubectl create secret generic pocketzoo --from-literal=secret="$(openssl rand -hex 32)"
#   kubectl apply -f pocketzoo.yaml
#
# Clients connect to zoo-0.zoo:2181,zoo-1.zoo:2181,zoo-2.zoo:2181. Any pod can reach that port and the status page
# unless a NetworkPolicy says otherwise. Changing `replicas` does not change the ensemble's membership.
apiVersion: v1
kind: Service
metadata: { name: zoo }
spec:
  clusterIP: None
  # No peer is ready until the peers have found each other by these names.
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
    server.1=zoo-0.zoo:2888:3888
    server.2=zoo-1.zoo:2888:3888
    server.3=zoo-2.zoo:2888:3888
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: zoo }
spec:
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
  # The first start needs every voter, so the pods must not wait for each other. Updates still go one at a time.
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: zoo }
  template:
    metadata:
      labels: { app: zoo }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: { app: zoo }
      containers:
        - name: zoo
          image: your-image-with-pocketzoo
          command:
            - sh
            - -ec
            - |
              mkdir -p -m 700 /data/zoo
              expr "${POD_NAME##*-}" + 1 > /data/zoo/myid
              exec pocketzoo serve /etc/zoo/zoo.cfg --http 0.0.0.0:8080
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: POCKETZOO_SECRET
              valueFrom:
                secretKeyRef: { name: pocketzoo, key: secret }
          # Loading a large tree takes time, and the peer answers nothing meanwhile.
          startupProbe:
            httpGet: { path: /live, port: 8080 }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /live, port: 8080 }
            timeoutSeconds: 6
          readinessProbe:
            httpGet: { path: /ready, port: 8080 }
            periodSeconds: 2
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/zoo }
      volumes:
        - name: config
          configMap: { name: zoo }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
