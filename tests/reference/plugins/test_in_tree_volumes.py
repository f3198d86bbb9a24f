"""No scenario can show this rule, since a sandbox prefixes the drivers' names."""

import pytest

from schedspec.kube.kinds import new_object
from schedspec.kube.pods import node_of, rejection_of
from tests.reference.helpers import given, key, node, pod

DRIVERS = {
    "awsElasticBlockStore": ("ebs.csi.aws.com", "volumeID"),
    "gcePersistentDisk": ("pd.csi.storage.gke.io", "pdName"),
    "cinder": ("cinder.csi.openstack.org", "volumeID"),
    "portworxVolume": ("pxd.portworx.com", "volumeID"),
}


def two_disks(source, limit):
    driver, id_field = DRIVERS[source]
    drivers = [{"name": driver, "nodeID": "a", "allocatable": {"count": limit}}]
    return [
        node("a"),
        new_object("CSINode", "a", spec={"drivers": drivers}),
        pod("first", nodeName="a", volumes=[{"name": "disk", source: {id_field: "vol-1"}}]),
        pod("second", volumes=[{"name": "disk", source: {id_field: "vol-2"}}]),
    ]


@pytest.mark.parametrize("source", DRIVERS)
def test_an_inline_disk_counts_towards_the_limit_of_its_csi_driver(source):
    assert node_of(given(*two_disks(source, 2)).get(key("second"))) == "a"
    assert "exceed max volume count" in rejection_of(given(*two_disks(source, 1)).get(key("second")))
