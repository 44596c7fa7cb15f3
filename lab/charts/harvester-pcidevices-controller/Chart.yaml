apiVersion: v2
name: harvester-pcidevices-controller
description: Stands in for the chart of Harvester's pcidevices-controller add-on
version: 0.1.0
