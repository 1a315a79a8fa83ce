"""Names that phishing often borrows. A sample that sharpens two checks, not a block list."""

from urlcore.words import words

BRANDS = words("""
    adobe airbnb alibaba aliexpress amazon americanexpress apple bankaustria bankofamerica
    barclays bawag binance bitwarden citibank cloudflare coinbase commerzbank
    deutschebank discord docusign dropbox ebay facebook fedex github gitlab gmail google hotmail
    hsbc icloud instagram linkedin mastercard metamask microsoft microsoftonline netflix office365
    onedrive openai outlook paypal postbank postfinance raiffeisen revolut roblox santander
    sharepoint skype sparkasse spotify steamcommunity steampowered swisscom telegram tiktok
    twitter volksbank walmart wellsfargo whatsapp wikipedia yahoo yandex youtube
""")
# Too short, or too like ordinary words, to judge by look. They count only before an ending.
SHORT_BRANDS = words("""
    a1 bahn dhl dkb dpd elster finanzonline gmx ing ionos oebb post sbb telekom ubs ups usps visa
    booking chase willhaben
""")
