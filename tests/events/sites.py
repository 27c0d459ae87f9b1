"""Invented pages, marked up as French sites commonly are, whose place or time is only around their text."""

PROSE = "".join(
    f"<p>Acte {name} : sur le plateau, trois interprètes traversent une histoire de famille, faite de "
    f"silences, de départs et de retours, où chacun cherche sa {name} place sans jamais la trouver.</p>"
    for name in ("une", "autre", "juste", "vraie", "seule", "bonne", "belle", "petite", "grande", "dernière")
)


def menu(*entries):
    usual = ("Accueil", "Actualités", "Agenda", "Contact", "Mentions légales")
    return "<ul>{}</ul>".format(
        "".join(f'<li><a href="/{n}/">{one}</a></li>' for n, one in enumerate((*usual, *entries)))
    )


def document(title, body, head=""):
    return (
        f'<!doctype html><html lang="fr"><head><title>{title}</title>{head}</head><body>{body}</body></html>'
    )


ELEMENTOR = document(
    "Brumes",
    f"""<div data-elementor-type="header"><a href="https://larcay.example/"><img src="/b.png"
    alt="Logo de la Ville de Larçay"></a><nav>{menu("Vos démarches", "Jumelage avec Turin")}</nav></div>
    <div class="elementor"><h1>Brumes</h1><ul class="elementor-icon-list-items"><li>samedi 6 mars 2027</li>
    <li>20h30</li><li>Salle François Mauriac</li></ul>{PROSE}</div>
    <div class="elementor-location-footer"><h4>Horaires</h4><p>Du lundi au vendredi, 9h-12h</p>
    <p>Hébergement : 2 rue Haute, 59100 Roubaix</p></div>""",
)
DRUPAL = document(
    "Brumes | Faculté des arts",
    f"""<header role="banner"><a href="/" rel="home">Faculté des arts</a>{menu("Formations")}</header>
    <main><nav class="breadcrumb"><a href="/">Accueil</a> <a href="/agenda">Agenda</a></nav>
    <article><h1>Brumes</h1><div class="field--name-field-date"><time>6 mars 2027</time></div>{PROSE}
    <footer class="node__footer"><dl><dt>Horaire</dt><dd>20h30</dd><dt>Lieu</dt>
    <dd>Bibliothèque Colette</dd></dl></footer></article></main>
    <footer role="contentinfo"><div class="address"><div>Domaine universitaire</div><div>33607</div>
    <div>Pessac</div></div>{menu()}</footer>""",
)
SPIP = document(
    "Brumes - [Le Grenier]",
    f"""<div id="entete"><strong id="logo_site_spip"><a rel="start home" href="/">Le Grenier</a></strong>
    <p id="slogan_site_spip">Le Grenier, café associatif à Die</p></div><div id="nav">{menu()}</div>
    <div id="contenu"><h1>Brumes</h1><p>Samedi 6 mars 2027 à 20h30, au Grenier.</p>{PROSE}</div>
    <div id="pied"><a href="/spip.php?page=plan">Plan du site</a></div>""",
    '<meta property="og:site_name" content="Le Grenier">',
)
HUGO = document(
    "Brumes",
    f"""<header><nav>{menu("Venir à Poitiers")}</nav></header><main><div class="hero"><h1>Brumes</h1>
    <p>Samedi 6 mars 2027</p></div><nav class="toc"><p>20:30</p><a href="#a">Présentation</a>
    <a href="/a.ics">Ajouter à mon agenda</a></nav>{PROSE}</main><footer>{menu()}</footer>""",
    '<meta property="og:site_name" content="Théâtre du Gué">'
    '<meta name="description" content="Une scène pour la création, au cœur de Poitiers.">',
)
WIX = document(
    "Brumes | Monsite",
    f"""<div id="SITE_CONTAINER"><div id="comp-k1">{menu()}</div><div id="comp-k2"><h1>Brumes</h1>
    <p>sam. 06 mars 2027, 20:30</p>{PROSE}<p>La soirée se tient à la Grange Rouge, tout près du vieux lavoir
    et des vignes, à Vouvray, où un verre sera servi à la fin de la représentation.</p></div></div>""",
)
TABS = document(
    "Brumes",
    f"""<header>{menu()}</header><main><h1>Brumes</h1><div role="tabpanel">{PROSE}</div>
    <div role="tabpanel" hidden><p>Samedi 6 mars 2027</p><p>20h30</p><p>Lieu</p>
    <p>Salle Ravel</p></div></main><footer>{menu()}</footer>""",
)
TOURING = document(
    "Brumes - Compagnie du Gué",
    f"""<header>{menu()}</header><main><h1>Brumes</h1><p>Samedi 6 mars 2027 à 20h30</p><p>Salle Ravel</p>
    {PROSE}</main><footer><p>12 rue Haute, Nantes</p><p>Avec le soutien de la Ville de Nantes</p></footer>""",
)

# The address, the page, and its venue and town. Each event is on 6 March 2027 at 20:30.
SITES = {
    "elementor": ("https://larcay.example/brumes", ELEMENTOR, "Salle François Mauriac", "Larçay"),
    "drupal": ("https://arts.example/brumes", DRUPAL, "Bibliothèque Colette", "Pessac"),
    "spip": ("https://legrenier.example/spip.php?article3", SPIP, "Grenier", "Die"),
    "hugo": ("https://gue.example/brumes", HUGO, "Théâtre du Gué", "Poitiers"),
    "wix": ("https://monsite.example/brumes", WIX, "Grange Rouge", "Vouvray"),
    "tabs": ("https://www.mairie-saintavertin.example/brumes", TABS, "Salle Ravel", "Saint-Avertin"),
    "touring": ("https://gue.example/brumes", TOURING, "Salle Ravel", None),
}
