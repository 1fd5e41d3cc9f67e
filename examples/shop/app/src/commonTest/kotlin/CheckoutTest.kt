package shop.app

import kotlin.test.Test
import kotlin.test.assertEquals
import shop.library.*

class CheckoutTest {
    @Test
    fun addsUpTheBasket() {
        val basket = Basket()
        // Unresolved reference: every platform declares sampleItem, but the library's common code does not.
        basket.add(sampleItem())
        assertEquals(350, Checkout(basket).total())
    }
}
