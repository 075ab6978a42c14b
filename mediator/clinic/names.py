"""The words that the generator draws from. Places are invented."""

from mediator.clinic.records import Hospital, Medication, Symptom


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


GIVEN_NAMES = {
    "female": _listed(
        """Abigail, Aisha, Alice, Amara, Ana, Beatriz, Carmen, Chloé, Deborah, Elena, Emily, Fatima, Grace,
        Hannah, Helen, Ingrid, Irene, Julia, Keiko, Laura, Leila, Lucía, Margaret, Maria, Mei, Nadia, Naomi,
        Olga, Patricia, Priya, Rachel, Rosa, Ruth, Sarah, Siobhán, Sofia, Susan, Teresa, Yasmin, Zoë"""
    ),
    "male": _listed(
        """Ahmed, Andrew, Antonio, Arjun, Benjamin, Björn, Carlos, Charles, Daniel, David, Dmitri, Edward,
        Emeka, François, George, Hassan, Henry, Hiroshi, Isaac, James, José, Joseph, Kofi, Luca, Mark, Martin,
        Michael, Minh, Noah, Omar, Patrick, Paul, Peter, Rahul, Robert, Samuel, Thomas, Victor, Wei, Yusuf"""
    ),
}
FAMILY_NAMES = _listed(
    """Abbott, Adeyemi, Ali, Andersson, Baker, Bennett, Brown, Campbell, Carter, Chen, Clark, Cohen, Costa,
    da Silva, Davis, Dubois, Edwards, Evans, Fernández, Fischer, Foster, García, Gupta, Haddad, Hall, Hansen,
    Hughes, Ivanov, Jackson, Jensen, Johnson, Kaplan, Kelly, Khan, Kim, Kowalski, Lee, Lewis, López, Martin,
    McCarthy, Mensah, Miller, Moreau, Morgan, Müller, Murphy, Nakamura, Nguyen, Novak, O'Brien, Okafor, Park,
    Patel, Petrov, Popescu, Rahman, Reyes, Robinson, Rossi, Sato, Schmidt, Sharma, Singh, Smith, Sullivan,
    Tanaka, Taylor, Thompson, Torres, Tran, van Dijk, Walker, Wang, Ward, Williams, Wilson, Wright, Young"""
)
STREETS = _listed(
    """Alder Road, Bridge Street, Canal Walk, Chapel Lane, Elm Avenue, Harbour Way, High Street,
    Market Square, Mill Road, Orchard Drive, Park Terrace, Station Road"""
)
HOSPITALS = [
    Hospital(1, "Alderport General Hospital", "Alderport"),
    Hospital(2, "St Brigid's Heart Centre", "Alderport"),
    Hospital(3, "Kestrel Bay University Hospital", "Kestrel Bay"),
    Hospital(4, "Riverside Medical Centre", "Marlow Falls"),
    Hospital(5, "Thornmere Community Hospital", "Thornmere"),
]
SYMPTOMS = [
    Symptom(name.replace(" ", "-"), name)
    for name in ("arm pain", "chest pain", "dizziness", "fatigue", "vomiting blood")
]
MEDICATIONS = [
    Medication(name, name.capitalize())
    for name in ("amlodipine", "aspirin", "atorvastatin", "metformin", "metoprolol")
]
ARTERIES = ["left anterior descending", "right coronary", "left circumflex", "left main"]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
