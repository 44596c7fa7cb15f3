/** What the stand-in's controllers share: releases, names, finalizers and the permit list. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock.common;

import org.jspecify.annotations.NullMarked;
