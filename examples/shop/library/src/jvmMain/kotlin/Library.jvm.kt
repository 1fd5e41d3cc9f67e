package shop.library

abstract class AuditedPayment

actual class CardPayment : AuditedPayment()

actual class CashPayment : AuditedPayment()

fun format(cents: Int): String = "%d.%02d".format(cents / 100, cents % 100)

fun sampleItem(): Item = Item("coffee", 350)
