plugins {
    kotlin("multiplatform")
}

kotlin {
    jvm()
    js { nodejs() }

    compilerOptions.freeCompilerArgs.add("-Xexpect-actual-classes")

    sourceSets.commonMain.dependencies {
        api("org.jetbrains.kotlinx:kotlinx-coroutines-core:1.10.2")
    }
}
