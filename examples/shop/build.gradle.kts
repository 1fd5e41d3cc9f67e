plugins {
    kotlin("multiplatform") version "2.4.21" apply false
}
