"""Brand names that phishing often imitates.

The checks for lookalike hosts and misleading subdomains use this sample. It blocks nothing.
"""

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
# These are too short, or too much like ordinary words, for the lookalike check. They count only in
# a subdomain where a domain ending follows them, as in `dhl.de.example.net`.
SHORT_BRANDS = words("""
    a1 bahn dhl dkb dpd elster finanzonline gmx ing ionos oebb post sbb telekom ubs ups usps visa
    booking chase willhaben
""")
