import json

import schedspec
from schedspec.explore.allow_list import allowed
from schedspec.kube import builders
from schedspec.kube.kinds import SCHEDULING_KINDS, new_object
from schedspec.kube.objects import merged
from tests.explore.samples import mixed_cluster, owner_of, reservation

SECRET = "hunter2"
METADATA = {
    "annotations": {"kubectl.kubernetes.io/last-applied-configuration": SECRET},
    "managedFields": [SECRET],
}
CONFIG = [{"opaque": {"driver": "a.b", "parameters": {"token": SECRET}}}]
CONDITIONS = [{"type": "Ready", "status": "False", "message": SECRET}]
CONTAINER = {"name": "c", "image": SECRET, "args": [SECRET], "command": [SECRET], "env": [{"value": SECRET}]}
POD_SPEC = {
    "containers": [CONTAINER],
    "initContainers": [CONTAINER],
    "ephemeralContainers": [CONTAINER],
    "imagePullSecrets": [{"name": SECRET}],
    "volumes": [
        {"name": "a", "secret": {"secretName": SECRET}},
        {"name": "b", "ephemeral": {"volumeClaimTemplate": {"metadata": METADATA}}},
    ],
    "fieldOfTheFuture": SECRET,
}
CLAIM_STATUS = {
    "allocation": {"devices": {"config": CONFIG}},
    "devices": [{"data": {"key": SECRET}, "networkData": {"ips": [SECRET]}, "conditions": CONDITIONS}],
}
FIELDS = {
    "Pod": {"spec": POD_SPEC, "status": {"message": SECRET, "podIP": SECRET, "conditions": CONDITIONS}},
    "Reservation": {"spec": {"template": {"metadata": METADATA, "spec": POD_SPEC}}},
    "Node": {"spec": {"providerID": SECRET}, "status": {"images": [SECRET], "conditions": CONDITIONS}},
    "DeviceClass": {"spec": {"config": CONFIG}},
    "ResourceClaim": {"spec": {"devices": {"config": CONFIG}}, "status": CLAIM_STATUS},
    "ResourceClaimTemplate": {"spec": {"metadata": METADATA, "spec": {"devices": {"config": CONFIG}}}},
}


def test_nothing_private_passes():
    for kind in SCHEDULING_KINDS:
        obj = merged(new_object(kind, "x", **FIELDS.get(kind, {})), {"metadata": METADATA})
        assert SECRET not in json.dumps(allowed(obj)), kind


def test_what_passes_gives_the_same_answers():
    given = [*mixed_cluster(), reservation("slot", "2"), owner_of("slot", "web", "1")]
    whole = schedspec.load(given)
    for objects in (given, whole.objects()):
        filtered = schedspec.load([allowed(obj) for obj in objects]).simulate()
        assert filtered.pods.equals(whole.pods)
        assert filtered.devices.equals(whole.devices)
        assert filtered.reservations.equals(whole.reservations)


def test_a_persistent_volume_stays_visible():
    volumes = [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]
    assert allowed(merged(builders.pod("p"), {"spec": {"volumes": volumes}}))["spec"]["volumes"] == volumes
