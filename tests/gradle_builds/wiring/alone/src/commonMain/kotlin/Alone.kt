fun portable(): Int = listOf(1).size

fun fromTheJdk(): Any = java.io.File("notes.txt")

fun fromTheJvmLibrary(): Any = listOf(1).toSortedSet()
