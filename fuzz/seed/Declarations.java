// One of each thing that a Java source or class file can declare. The package makes the annotations count.
package org.jspecify.annotations;

import static java.lang.annotation.ElementType.TYPE_USE;

import java.lang.annotation.Target;
import java.util.*;

@Target({TYPE_USE})
@interface Nullable {
    String[] value() default {"a", "}"};
}

@interface NullMarked {}

@NullMarked
public abstract class Declarations<T extends Comparable<? super T> & Cloneable> extends AbstractList<T> {
    public static final int LIMIT = 1 << 2, GRID[][] = {{'\''}, {0x1F}};
    protected volatile Map.@Nullable Entry<T, ? extends @Nullable String> @Nullable [] entries;
    String text = """
        a "block" {
        """;

    static {
        /* nothing */
    }

    protected <U> Declarations(U first, final int... rest) throws Exception {}

    @Deprecated(since = "1")
    public abstract <@Nullable R extends T> List<R[]> convert(@SuppressWarnings("rawtypes") Inner raw);

    public static String forward(int value) {
        return String.valueOf((Object) value);
    }

    public class Inner<U> {
        public Inner(Declarations<T>.Inner<? super U> next) {}
    }
}

sealed interface Shape permits Box, Level {
    default double area() {
        return 0.0;
    }
}

record Box<T>(@Nullable T content, long... sizes) implements Shape {
    Box {}
}

enum Level implements Shape {
    LOW(1) {},
    HIGH(2);

    Level(int rank) {}
}
