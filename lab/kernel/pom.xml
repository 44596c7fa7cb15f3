<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.harvesterhci.vgpu</groupId>
    <artifactId>harvester-vgpu-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>lab-kernel</artifactId>
  <description>Tests on a real Linux kernel under QEMU, and the contract that holds the simulator to it</description>

  <dependencies>
    <dependency>
      <groupId>io.harvesterhci.vgpu</groupId>
      <artifactId>lab-simulator</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.harvesterhci.vgpu</groupId>
      <artifactId>vgpu-device-plugin</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>kernel</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <version>3.6.1</version>
            <configuration>
              <classesDirectory>${project.build.testOutputDirectory}</classesDirectory>
              <environmentVariables>
                <LAB_STATE>${project.basedir}/../.state/test-1</LAB_STATE>
              </environmentVariables>
              <systemPropertyVariables>
                <project.version>${project.version}</project.version>
              </systemPropertyVariables>
              <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
              <failIfNoTests>true</failIfNoTests>
            </configuration>
            <executions>
              <execution>
                <!-- The modules that these tests use are then found, and are not packaged again. -->
                <phase>test-compile</phase>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
