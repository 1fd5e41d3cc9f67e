package shop.app

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.map
import shop.library.Basket
import shop.library.CardPayment
import shop.library.CashPayment
import shop.library.format

class Checkout(private val basket: Basket) {
    val totals: Flow<Int> = basket.items.map { items -> items.sumOf { it.cents } }

    fun total(): Int = basket.items.value.sumOf { it.cents }

    // Overload shift: on the JVM this is "3.50" today, and "350" with the flag.
    fun receipt(): String = format(total())

    // Inference change: on the JVM this returns AuditedPayment today, and Any with the flag.
    fun payment(online: Boolean) = if (online) CardPayment() else CashPayment()
}
