"""Finding the jars, starting the JVM once, and turning Java exceptions into ours."""
