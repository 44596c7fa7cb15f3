apiVersion: v2
name: nvidia-driver-runtime
description: Stands in for the chart of Harvester's nvidia-driver-toolkit add-on
version: 0.1.0
