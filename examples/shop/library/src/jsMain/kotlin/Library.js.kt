package shop.library

actual class CardPayment

actual class CashPayment

fun sampleItem(): Item = Item("tea", 350)
