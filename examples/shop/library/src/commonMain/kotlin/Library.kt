package shop.library

import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow

class Item(val name: String, val cents: Int)

class Basket {
    private val content = MutableStateFlow(emptyList<Item>())
    val items: StateFlow<List<Item>> get() = content

    fun add(item: Item) {
        content.value = content.value + item
    }
}

expect class CardPayment()

expect class CashPayment()

fun format(value: Any): String = value.toString()
