<?xml version="1.0" encoding="UTF-8"?>
<!-- A chart archive is a plain tarball, so packaging one needs no Helm. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>chart</id>
  <formats>
    <format>tgz</format>
  </formats>
  <baseDirectory>harvester-vgpu</baseDirectory>
  <fileSets>
    <fileSet>
      <directory>chart/harvester-vgpu</directory>
      <outputDirectory>.</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
