<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.harvesterhci.vgpu</groupId>
    <artifactId>harvester-vgpu-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>lab-benchmarks</artifactId>
  <description>The measurements of lab/bench. They are never shipped</description>

  <dependencies>
    <dependency>
      <groupId>io.harvesterhci.vgpu</groupId>
      <artifactId>harvester-vgpu</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.harvesterhci.vgpu</groupId>
      <artifactId>lab-faults</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.harvesterhci.vgpu</groupId>
      <artifactId>lab-simulator</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>benchmarks</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>io.harvesterhci.vgpu.lab.bench.BenchCommand</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
