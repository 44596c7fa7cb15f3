package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.kube.ObjectName;
import java.time.Duration;

/**
 * What an agent is told at its start.
 *
 * @param rescanInterval the longest time between two looks at sysfs, which sends no file events
 * @param commandTimeout the time limit of one driver command
 */
public record AgentSettings(String nodeName, ObjectName kubeVirt, Duration rescanInterval, Duration commandTimeout) {}
