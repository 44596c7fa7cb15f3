apiVersion: v2
name: values
description: Prints the values that it is given, so that Helm itself says what a --set means. Never installed
version: 0.1.0
