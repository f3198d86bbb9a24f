@schedspec @needs:volumes
Feature: Volumes that are named, deleted or used in line
  Source: Persistent volumes https://kubernetes.io/docs/concepts/storage/persistent-volumes/#lifecycle-of-a-volume-and-claim

  Background:
    Given a node "east" with 4 cpu
    And a node "west" with 4 cpu
    And a storage class "disks" with no provisioner

  @id:FW-VOLUME-40
  Scenario: A claim that names a volume gets it, though a smaller one would do
    Given a volume "small" of "1Gi" in class "disks" on "east"
    And a volume "named" of "9Gi" in class "disks" on "west"
    And a volume claim "data" for "1Gi" in class "disks"
      """
      spec: {volumeName: named}
      """
    When pod "p" asks for volume claim "data"
    Then pod "p" is bound to "west"
    And volume "named" has:
      """
      metadata: {annotations: {pv.kubernetes.io/bound-by-controller: "yes"}}
      status: {phase: Bound}
      """
    And volume claim "data" has:
      """
      metadata: {annotations: {pv.kubernetes.io/bound-by-controller: null, pv.kubernetes.io/bind-completed: "yes"}}
      """

  @id:FW-VOLUME-41
  Scenario Outline: A named volume that does not suit the claim is not bound
    Given a storage class "<other>" with no provisioner
    And a volume "named" of "<size>" in class "<class>"
    And a volume claim "data" for "2Gi" in class "disks"
      """
      spec: {volumeName: named}
      """
    When pod "p" asks for volume claim "data"
    Then pod "p" stays pending with "unbound immediate PersistentVolumeClaims"

    Examples:
      | name          | other   | size | class   |
      | too-small     | tapes   | 1Gi  | disks   |
      | earlier-class | archive | 2Gi  | archive |
      | later-class   | tapes   | 2Gi  | tapes   |

  @id:FW-VOLUME-42
  Scenario: A named volume that another claim has is not taken from it
    Given a volume "named" of "1Gi" in class "disks"
    And a volume claim "first" for "1Gi" in class "disks"
    Then volume claim "first" is bound to "named"
    When a volume claim "second" for "1Gi" in class "disks" is added
      """
      spec: {volumeName: named}
      """
    And pod "p" asks for volume claim "second"
    Then pod "p" stays pending with "unbound immediate PersistentVolumeClaims"
    And volume "named" has:
      """
      spec: {claimRef: {name: first}}
      """

  @id:FW-VOLUME-43
  Scenario: A deleted claim stays for its pod, and takes no new one
    Given a volume "disk" of "1Gi" in class "disks"
    And a volume claim "data" for "1Gi" in class "disks"
    And pod "user" runs with volume claim "data"
    When volume claim "data" is deleted
    And pod "late" asks for volume claim "data"
    Then pod "late" stays pending with "is being deleted"
    When pod "user" is deleted
    Then volume claim "data" is gone
    And volume "disk" has:
      """
      status: {phase: Released}
      """

  @id:FW-VOLUME-44
  Scenario: A deleted volume stays until its claim goes
    Given a volume "disk" of "1Gi" in class "disks"
    And a volume claim "data" for "1Gi" in class "disks"
    Then volume claim "data" is bound to "disk"
    When volume "disk" is deleted
    And pod "p" asks for volume claim "data"
    Then pod "p" is bound
    When pod "p" is deleted
    And volume claim "data" is deleted
    Then volume "disk" is gone

  @id:FW-VOLUME-45
  Scenario: A claim whose volume was removed by force is lost
    Given a volume "disk" of "1Gi" in class "disks"
    And a volume claim "data" for "1Gi" in class "disks"
    Then volume claim "data" is bound to "disk"
    When volume "disk" is deleted
    And volume "disk" is patched:
      """
      metadata: {finalizers: null}
      """
    Then volume claim "data" has:
      """
      status: {phase: Lost}
      """
    When pod "p" asks for volume claim "data"
    Then pod "p" stays pending with "bound to non-existent persistentvolume"

  @id:FW-VOLUME-46
  Scenario: A volume that is kept for a waiting claim decides the pod's node
    Given a storage class "local" that waits for a pod with no provisioner
    And a volume "free" of "1Gi" in class "local" on "east"
    And a volume "kept" of "9Gi" in class "local" on "west"
      """
      spec: {claimRef: {namespace: default, name: data}}
      """
    And a volume claim "data" for "1Gi" in class "local"
    When pod "p" asks for volume claim "data"
    Then pod "p" is bound to "west"
    And volume "kept" has:
      """
      metadata: {annotations: {pv.kubernetes.io/bound-by-controller: null}}
      status: {phase: Bound}
      """

  @id:FW-VOLUME-47
  Scenario Outline: Two pods on a node share an iSCSI disk only if both just read it
    Given pod "first" runs on "east" with nothing:
      """
      spec: {volumes: [{name: disk, iscsi: {targetPortal: "192.0.2.1", iqn: "iqn.2026-01.com.example:a", lun: 0, readOnly: <first>}}]}
      """
    When pod "second" pinned to "east" asks for nothing:
      """
      spec: {volumes: [{name: disk, iscsi: {targetPortal: "192.0.2.1", iqn: "iqn.2026-01.com.example:<disk>", lun: 0, readOnly: true}}]}
      """
    Then pod "second" <outcome>

    Examples:
      | name       | first | disk | outcome                                    |
      | writer     | false | a    | stays pending with "had no available disk" |
      | readers    | true  | a    | is bound                                   |
      | other-disk | false | b    | is bound                                   |

  @id:FW-VOLUME-48
  Scenario: A quota on claims holds a pod's ephemeral volume back until it is raised
    Given a namespace "team"
    And a storage class "standard"
    And these objects:
      """
      {kind: ResourceQuota, metadata: {name: disks, namespace: team}, spec: {hard: {persistentvolumeclaims: "0"}}}
      """
    When pod "team/p" asks for an ephemeral volume "scratch" of "1Gi" in class "standard"
    Then pod "team/p" has:
      """
      status: {conditions: [{type: PodScheduled, status: "False"}]}
      """
    And resource quota "team/disks" has:
      """
      status: {used: {persistentvolumeclaims: "0"}}
      """
    When resource quota "team/disks" is patched:
      """
      spec: {hard: {persistentvolumeclaims: "1"}}
      """
    Then pod "team/p" is bound

  @id:FW-VOLUME-49 @exclusive
  Scenario: A claim with no class gets the default one that comes later
    Given a volume claim "data" for "1Gi" in class "standard"
      """
      spec: {storageClassName: null}
      """
    Then volume claim "data" is unbound
    When a storage class "standard" is added
      """
      metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
      """
    Then volume claim "data" is bound

  @id:FW-VOLUME-50
  Scenario: A node's limit counts from when its driver reports one, and a higher one lets the pod in
    Given a storage class "standard"
    And a volume claim "one" for "1Gi" in class "standard"
    And a volume claim "two" for "1Gi" in class "standard"
    And pod "first" runs on "east" with volume claim "one"
    And node "east" has the storage driver for at most 1 volume
    When pod "second" pinned to "east" asks for volume claim "two"
    Then pod "second" stays pending with "exceed max volume count"
    When CSINode "east" is deleted
    And node "east" has the storage driver for at most 2 volumes
    Then pod "second" is bound

  @id:FW-VOLUME-51 @needs:api-faults
  Scenario: After a failed Bind the claim keeps its volume, and the other volume stays free
    Given a storage class "local" that waits for a pod with no provisioner
    And a volume "small" of "1Gi" in class "local" on "west"
    And a volume "large" of "9Gi" in class "local" on "west"
    And a volume claim "first" for "1Gi" in class "local"
    And a volume claim "second" for "1Gi" in class "local"
    And binding a pod fails
    When pod "a" asks for volume claim "first"
    Then pod "a" is rejected with "fault injected"
    And volume claim "first" is bound to "small"
    When the fault is lifted
    And pod "b" asks for volume claim "second"
    Then volume claim "second" is bound to "large"

  @id:FW-VOLUME-52 @needs:gangs @needs:pod-groups
  Scenario: A gang that is refused gives back the volume that one member had chosen
    Given a storage class "local" that waits for a pod with no provisioner
    And a volume "only" of "1Gi" in class "local" on "west"
    And a volume claim "first" for "1Gi" in class "local"
    And a volume claim "second" for "1Gi" in class "local"
    And a gang "g" of at least 2
    When pod "small" in gang "g" asks for volume claim "first"
    And pod "huge" in gang "g" asks for 9 cpu
    Then gang "g" stays pending
    When pod "small" is deleted
    And pod "lone" asks for volume claim "second"
    Then volume claim "second" is bound to "only"

  @id:FW-VOLUME-53
  Scenario: A free volume that grows, or gets the wanted label, lets the pod in
    Given a storage class "local" that waits for a pod with no provisioner
    And a volume "disk" of "1Gi" in class "local" on "west"
    And a volume claim "data" for "2Gi" in class "local"
      """
      spec: {selector: {matchLabels: {tier: fast}}}
      """
    When pod "p" asks for volume claim "data"
    Then pod "p" stays pending with "didn't find available persistent volumes to bind"
    When volume "disk" is patched:
      """
      spec: {capacity: {storage: 2Gi}}
      """
    Then pod "p" stays pending with "didn't find available persistent volumes to bind"
    When volume "disk" is patched:
      """
      metadata: {labels: {tier: fast}}
      """
    Then pod "p" is bound to "west"

  @id:FW-VOLUME-54 @exclusive
  Scenario: An ephemeral volume's claim is made again if it goes before the pod is placed
    Given a storage class "zonal" that waits for a pod
    When pod "p" asks for 5 cpu and an ephemeral volume "scratch" of "1Gi" in class "zonal"
    Then pod "p" stays pending with "Insufficient cpu"
    When volume claim "p-scratch" is deleted
    And a node "large" with 8 cpu is added
    Then pod "p" is bound to "large"

  @id:FW-VOLUME-55 @exclusive
  Scenario: A claim that names a class keeps it, though another is the default
    Given a storage class "standard"
      """
      metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
      """
    And a volume claim "named" for "1Gi" in class "disks"
    Then volume claim "named" has:
      """
      spec: {storageClassName: disks}
      """

  @id:FW-VOLUME-56
  Scenario: A claim waits for the volume that it names
    Given a volume "other" of "1Gi" in class "disks" on "east"
    And a volume claim "data" for "1Gi" in class "disks"
      """
      spec: {volumeName: late}
      """
    When pod "p" asks for volume claim "data"
    Then pod "p" stays pending with "unbound immediate PersistentVolumeClaims"
    When a volume "late" of "1Gi" in class "disks" on "west" is added
    Then pod "p" is bound to "west"

  @id:FW-VOLUME-57
  Scenario: Each of a pod's ephemeral volumes gets a claim
    Given a storage class "zonal" that waits for a pod
    When pod "p" asks for an ephemeral volume "one" of "1Gi" in class "zonal" and an ephemeral volume "two" of "1Gi" in class "zonal"
    Then pod "p" is bound
    And volume claim "p-one" is bound
    And volume claim "p-two" is bound
