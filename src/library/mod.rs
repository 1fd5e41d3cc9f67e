//! Klibs, jars, class folders and the JDK as declarations, decoded on first use.
