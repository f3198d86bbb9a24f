@schedspec @needs:volumes
Feature: Volumes beside attach limits, devices and preemption
  Source: Node-specific volume limits https://kubernetes.io/docs/concepts/storage/storage-limits/
  Source: Access modes https://kubernetes.io/docs/concepts/storage/persistent-volumes/#access-modes

  Background:
    Given a node "east" with 4 cpu
    And a node "west" with 4 cpu
    And a storage class "standard"
    And a storage class "local" that waits for a pod with no provisioner

  @id:FW-VOLUME-20
  Scenario: A shared volume counts once towards a node's limit
    Given node "east" has the storage driver for at most 1 volume
    And a volume claim "shared" for "1Gi" in class "standard"
    And a volume claim "other" for "1Gi" in class "standard"
    And pod "first" runs on "east" with volume claim "shared"
    And pod "second" runs on "east" with volume claim "shared"
    When pod "third" pinned to "east" asks for volume claim "other"
    Then pod "third" stays pending with "exceed max volume count"
    When pod "first" is deleted
    And pod "second" is deleted
    Then pod "third" is bound

  @id:FW-VOLUME-21
  Scenario: A volume that is still attached counts, though no pod uses it
    Given node "east" has the storage driver for at most 1 volume
    And a volume "left" of "1Gi" in class "local"
    And these objects
      """
      apiVersion: storage.k8s.io/v1
      kind: VolumeAttachment
      metadata: {name: left}
      spec: {attacher: disk.example.com, nodeName: east, source: {persistentVolumeName: left}}
      """
    And a volume claim "data" for "1Gi" in class "standard"
    When pod "p" pinned to "east" asks for volume claim "data"
    Then pod "p" stays pending with "exceed max volume count"

  @id:FW-VOLUME-22
  Scenario: Preemption makes room under a node's limit
    Given node "east" has the storage driver for at most 1 volume
    And a volume claim "old" for "1Gi" in class "standard"
    And a volume claim "new" for "1Gi" in class "standard"
    And pod "idle" with priority 1 runs on "east" with 1 cpu
    And pod "low" with priority 5 runs on "east" with volume claim "old"
    When pod "high" with priority 10 pinned to "east" asks for volume claim "new"
    Then pod "low" is preempted
    And pod "high" is bound
    And pod "idle" is untouched

  @id:FW-VOLUME-23
  Scenario: A ReadWriteOncePod claim serves one pod at a time
    Given a volume claim "data" for "1Gi" in class "standard" with access "ReadWriteOncePod"
    And pod "first" runs with volume claim "data"
    When pod "second" asks for volume claim "data"
    Then pod "second" stays pending with "ReadWriteOncePod"
    When pod "first" is deleted
    Then pod "second" is bound

  @id:FW-VOLUME-24
  Scenario: Preemption takes a ReadWriteOncePod claim from its holder
    Given a volume claim "data" for "1Gi" in class "standard" with access "ReadWriteOncePod"
    And pod "low" with priority 1 runs on "west" with volume claim "data"
    When pod "high" with priority 10 asks for volume claim "data"
    Then pod "low" is preempted
    And pod "high" is bound

  @id:FW-VOLUME-25
  Scenario: Preemption looks only at nodes that reach the volume
    Given a volume "disk" of "1Gi" in class "local" on "west"
    And a volume claim "data" for "1Gi" in class "local"
    And pod "lowest" with priority 1 runs on "east" with 4 cpu
    And pod "low" with priority 5 runs on "west" with 4 cpu
    When pod "high" with priority 10 asks for 2 cpu and volume claim "data"
    Then pod "high" is bound to "west"
    And pod "lowest" is untouched

  @id:FW-VOLUME-26 @since:1.37
  Scenario: A driver can keep pods off the nodes that lack it
    Given these objects
      """
      apiVersion: storage.k8s.io/v1
      kind: CSIDriver
      metadata: {name: disk.example.com}
      spec: {preventPodSchedulingIfMissing: true}
      """
    And a volume claim "data" for "1Gi" in class "standard"
    When pod "p" asks for volume claim "data"
    Then pod "p" stays pending with "CSI driver is not installed on the node"
    When node "west" has the storage driver
    Then pod "p" is bound to "west"

  @id:FW-VOLUME-30 @needs:dra
  Scenario: A claim that waits for its pod takes the volume beside the device
    Given a device class "gpu"
    And node "west" has 1 device
    And a claim "gpu" for 1 "gpu" device
    And a volume "near" of "20Gi" in class "local" on "west"
    And a volume "far" of "10Gi" in class "local" on "east"
    And a volume claim "data" for "10Gi" in class "local"
    When pod "p" asks for claim "gpu" and volume claim "data"
    Then pod "p" is bound to "west"
    And volume claim "data" is bound to "near"

  @id:FW-VOLUME-31 @needs:dra
  Scenario: An immediate claim strands its pod away from the device, which stays free
    Given a device class "gpu"
    And node "west" has 1 device
    And a claim "gpu" for 1 "gpu" device
    And a storage class "eager" with no provisioner
    And a volume "near" of "20Gi" in class "eager" on "west"
    And a volume "far" of "10Gi" in class "eager" on "east"
    And a volume claim "data" for "10Gi" in class "eager"
    When pod "p" asks for claim "gpu" and volume claim "data"
    Then pod "p" stays pending with "PersistentVolume's node affinity"
    And claim "gpu" is not allocated

  @id:FW-VOLUME-32 @needs:dra
  Scenario: A pod that gets no device takes no volume
    Given a device class "gpu"
    And a claim "gpu" for 1 "gpu" device
    And a volume "disk" of "10Gi" in class "local" on "west"
    And a volume claim "data" for "10Gi" in class "local"
    When pod "p" asks for claim "gpu" and volume claim "data"
    Then pod "p" stays pending with "cannot allocate all claims"
    And volume claim "data" is unbound
    When node "west" has 1 device
    Then pod "p" is bound to "west"

  @id:FW-VOLUME-59
  Scenario: A node takes volumes up to its limit, and no further
    Given node "east" has the storage driver for at most 3 volumes
    And a volume claim "one" for "1Gi" in class "standard"
    And a volume claim "two" for "1Gi" in class "standard"
    And a volume claim "three" for "1Gi" in class "standard"
    And a volume claim "four" for "1Gi" in class "standard"
    And pod "first" runs on "east" with volume claim "one"
    When pod "three-more" pinned to "east" asks for volume claim "two" and volume claim "three" and volume claim "four"
    Then pod "three-more" stays pending with "exceed max volume count"
    When pod "two-more" pinned to "east" asks for volume claim "two" and volume claim "three"
    Then pod "two-more" is bound

  @id:FW-VOLUME-60
  Scenario: A volume and a claim may share a class that has no object
    Given a volume "disk" of "1Gi" in class "by-hand" on "west"
    And a volume claim "data" for "1Gi" in class "by-hand"
    When pod "p" asks for volume claim "data"
    Then pod "p" is bound to "west"

  @id:FW-VOLUME-58
  Scenario: Two pods that wait for one claim both follow its volume
    Given a volume "one" of "1Gi" in class "local" on "east"
    And a volume "two" of "1Gi" in class "local" on "west"
    And a volume claim "data" for "1Gi" in class "local"
    And a volume claim "logs" for "1Gi" in class "local"
    When pods "a, b" pinned to "west" each ask for volume claim "data"
    Then pod "a" is bound
    And pod "b" is bound
    When pod "c" asks for volume claim "logs"
    Then pod "c" is bound to "east"

  @id:FW-VOLUME-61 @since:1.37
  Scenario Outline: A volume that stays emptier outweighs some free room on the node
    Given a volume "tight" of "10Gi" in class "local" on "east"
    And a volume "roomy" of "<size>" in class "local" on "west"
    And a volume claim "data" for "10Gi" in class "local"
    And pod "tenant" runs on "west" with 2 cpu and 32Gi memory
    When pod "p" asks for volume claim "data"
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | size | winner |
      | much-more  | 40Gi | west   |
      | a-bit-more | 12Gi | east   |
