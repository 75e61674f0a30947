"""Stance detection as a scikit-learn estimator, around any stance system."""

import logging
import tempfile
import traceback
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from connectives.errors import InputError, unknown_name
from connectives.languages import has_stance_wording, identify, language_named
from ..common_options import RecipeSource
from ..migrations import current_state
from ..models.base import Model, Models, as_models, kept_random_state
from ..models.loading import named_or_served, open_model
from ..models.options import ModelOptions
from ..options import TokenOption, takes
from .comments import LABELS, Comment, as_comments, columns_of, labels_of, stance_label
from .ensemble import announce_downloads
from .estimator import ModelEstimator, Pairs
from .recipes import is_own_recipe, wording_of
from .registry import create_system
from .saving import SavedClassifier
from .signals.base import OwnModelSignal, Source
from .system import (
    Examples,
    Setup,
    System,
    SystemOptions,
    cautions,
    read_examples,
    reads_users_models,
    users_sources,
)

log = logging.getLogger(__name__)

VECTORS = "(vectors)"

Explanation = list[tuple[str, float]]


class Labeller(NamedTuple):
    """A system, and the user's models that it reads."""

    system: System
    models: list[Model]

    @property
    def sources(self) -> list[Source]:
        return [*users_sources(self.system, self.models), *self.system.own_sources]

    def examples(self, comments: Sequence[Comment]) -> Examples:
        for caution in cautions(self.system, comments):
            log.warning(caution)
        return read_examples(self.system, self.models, comments)

    def explanations(self, examples: Examples, top: int | None) -> list[Explanation]:
        if not examples.table.columns:  # A signal that is trained has columns only after the fit.
            examples = read_examples(self.system, self.models, examples.comments)
        if (contributions := self.system.contributions(examples)) is None:
            raise InputError(f"{self.system.name} cannot explain its labels. Use a recipe such as best.")
        words = [one.name.lower() if one.template else f"({one.signal})" for one in examples.table.columns]
        words += [VECTORS] if examples.table.vectors.size else []
        explanations = []
        for row in contributions.tolist():
            sums: dict[str, float] = defaultdict(float)
            for word, contribution in zip(words, row, strict=False):
                sums[word] += contribution
            explanations.append(sorted(sums.items(), key=lambda item: -abs(item[1]))[:top])
        return explanations


class StanceClassifier(ClassifierMixin, ModelEstimator):  # type: ignore[misc]
    """Tells whether a premise supports or attacks a claim, from a language model's scores of connectives.

    >>> from connectives import load_corpus
    >>> rows = load_corpus("sample")["train"].to_pandas()
    >>> model = StanceClassifier("FacebookAI/roberta-base").fit(rows[:20])
    >>> model.predict_proba([("Cities should ban cars.", "Clean air saves lives.")]).shape
    (1, 2)

    Pairs are a list of (claim, premise), or a DataFrame or a Dataset with those columns. The column `target`, for
    a noun phrase, may stand in place of `claim`.
    """

    __module__ = "connectives"  # which is all that a pickle then names

    @takes(ModelOptions)
    def __init__(
        self,
        model: Models | None = None,
        recipe: RecipeSource = "best",
        *,
        connectives: str | Sequence[str] | dict[str, Sequence[str]] | None = None,
        params: str | Path | dict[str, Any] | None = None,
        vectors: bool = False,
        seed: int = 0,
        keep_case: bool = False,
        language: str | None = None,
        epochs: int | None = None,
        codebook: str | Path | dict[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        """Choose a model and a recipe. Nothing is loaded yet.

        Args:
            model: A name, a `Scorer` or any other `ConnectiveModel`. The features of several are joined. By default
                the language's own.
            recipe: Any recipe or baseline of `run`, or your own as a YAML file or a dict.
                `ensemble`, `fast`, `chat` and `zero-shot` need no `fit`.
            connectives: A list, a dict of the sides supporting and opposing, or the name of one of the paper's sets,
                in place of the recipe's.
            params: LightGBM's parameters, as a dict or as the folder of a search.
            vectors: Whether it also uses the model's vector at the mask.
            seed: The classifier's seed.
            keep_case: Never lower-case the first word of a second clause.
            language: A code such as ar. By default the language of the pairs in `fit`, or else English.
            epochs: How often the recipe `tuned` goes over the pairs. By default once, and more often if they are few.
            codebook: A YAML file or a dict with instructions, labels and examples, for the recipe `chat`.
        """
        self.model, self.recipe, self.connectives, self.epochs = model, recipe, connectives, epochs
        self.codebook = codebook
        self.vectors, self.seed, self.keep_case, self.language = vectors, seed, keep_case, language
        self.params = params
        self.__dict__.update(vars(ModelOptions()), **keywords)

    @kept_random_state()
    def fit(self, pairs: Pairs, labels: Iterable[Any] | None = None, groups: Iterable[Any] | None = None) -> Self:
        """Learn from labelled pairs.

        Args:
            pairs: The claims and premises.
            labels: 1 and 0, support and attack, pro and con..., and perhaps neutral. By default a table's `label`.
            groups: The topics. By default a table's `topic`, or else each claim is one.
        """
        checked, given = as_comments(pairs), labels_of(pairs, labels)
        groups = columns_of(pairs).get("topic") if groups is None else groups
        topics = [one.claim for one in checked] if groups is None else [str(group) for group in groups]
        if not len(checked) == len(given) == len(topics):
            raise InputError(f"There are {len(checked)} pairs, {len(given)} labels and {len(topics)} groups.")
        system = self.new_system(identify([one.text for one in checked]), neutral=len(set(given)) > 2)
        names = _renumbered_labels(system)
        places = {label: _place_of(names[label] if names else label, system) for label in given}
        spellings = sorted(places, key=places.__getitem__)
        if self.codebook is not None:
            is_complete = sorted(places.values()) == list(range(len(system.label_names)))
            spellings = spellings if is_complete else list(system.label_names)
        elif sorted(places.values()) not in ([0, 1], [0, 1, 2]):
            raise InputError(
                f"The labels are {list(places)}. Give both attack and support, and perhaps neutral, "
                "each in one spelling."
            )
        if not system.learns and len(spellings) > 2:
            raise InputError(
                f"The recipe {system.name} has two labels. Leave out the neutral rows, or use the recipe ensemble."
            )
        labeller = Labeller(system, self._new_models(system))
        if system.learns:
            numbers = np.array([places[label] for label in given], np.int64)
            system.fit(replace(labeller.examples(checked), labels=numbers, topics=topics).answered())
            for warning in system.warnings():
                log.warning(warning)
        self.keep(labeller, checked if system.learns else [], spellings)
        return self

    def labeller(self) -> Labeller:
        """Give the fitted system with its models, or else a new system that is yet to be fitted and then kept."""
        if hasattr(self, "saved_"):
            return self._labeller()
        return Labeller(system := self.new_system(), self._new_models(system))

    def keep(self, labeller: Labeller, train: Sequence[Comment], spellings: Sequence[Any]) -> None:
        """Take a system that has been fitted as its own. `spellings` are the labels for attack, support and neutral."""
        self.saved_ = SavedClassifier.of(labeller.system, labeller.models, train, spellings)
        self._places: list[Any] = [
            stored.name if isinstance(given, str | Path) and not stored.served else given
            for given, stored in zip(self._given_models(labeller.system), self.saved_.models, strict=False)
        ]
        self._opened: tuple[dict[str, Any], Labeller] | None = (self.get_params(deep=False), labeller)

    def new_system(self, language: str = "en", neutral: bool = True) -> System:
        """Make the system that its parameters describe, and open no model."""
        words = {"set" if isinstance(self.connectives, str) else "connectives": self.connectives}
        options = SystemOptions.pick(vars(self) | {"connectives": None} | words)
        language = language_named(self.language or language)
        setup = Setup(options, ModelOptions.pick(vars(self)), language=language, neutral=neutral)
        system = create_system(self.recipe, setup)
        if self.codebook is not None and "codebook" not in system.used_options:
            raise InputError(
                f'The recipe {system.name} reads no codebook. Use `recipe="chat"`, or leave out `codebook=`.'
            )
        return system

    def _given_models(self, system: System) -> list[Any]:
        usual = wording_of(system.setup.language).model if has_stance_wording(system.setup.language) else None
        if not reads_users_models(system):
            return []
        if (named := named_or_served(self.model, ModelOptions.pick(vars(self)))) is None and system.method:
            raise InputError(f"The recipe {system.name} needs a chat model. Give `model=`, or a server's `base_url=`.")
        return as_models(usual if named is None else named)

    def _new_models(self, system: System) -> list[Model]:
        given, loading = self._given_models(system), ModelOptions.pick(vars(self))
        if loading.base_url and not given:
            raise InputError(f'The recipe {system.name} uses no server. Leave out `base_url=`, or use `recipe="chat"`.')
        loading = replace(loading, method=loading.method or system.method)
        announce_downloads([*given, *(one.model for one in system.signals if isinstance(one, OwnModelSignal))])
        if given[1:] and not system.joins_models:
            raise InputError(f"The recipe {system.name} takes one model, and `model=` names {len(given)}.")
        models = [open_model(one, loading, system.dtype) for one in given]
        for model in models:
            system.meet(model)
        return models

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "saved_") or not self.new_system().needs_labels

    def _labeller(self) -> Labeller:
        """The system with its models: the fitted one, or else a new one for the present parameters."""
        check_is_fitted(self)
        parameters, fitted = self.get_params(deep=False), hasattr(self, "saved_")
        opened = getattr(self, "_opened", None)
        if opened is None or (not fitted and opened[0] != parameters):
            loading = ModelOptions.pick(vars(self))
            system = self.saved_.restore(loading) if fitted else self.new_system()
            models = _reopened(self.saved_, self._places, loading) if fitted else self._new_models(system)
            opened = self._opened = (parameters, Labeller(system, models))
        if fitted:
            _check_weights(self.saved_, opened[1].models)
        return opened[1]

    def _spellings(self) -> list[Any]:
        """The labels as the user spells them, in the order attack, support, neutral."""
        if hasattr(self, "saved_") or self.new_system().needs_labels:
            return list(self.saved_.labels)
        system = self.new_system()
        return list(range(system.untrained_labels) if self.codebook is None else system.label_names)

    @property
    def classes_(self) -> NDArray[Any]:
        return np.sort(self._spellings())

    @kept_random_state()
    def decide(self, pairs: Pairs, top: int | None = 0) -> tuple[NDArray[np.float64], list[Explanation]]:
        """Give, from one scoring, the probabilities of attack, support and any neutral, and what `explain` gives."""
        if top is not None and top < 0:
            raise InputError(f"`top=` is {top}. Give a number of connectives, or None for all.")
        labeller, checked = self._labeller(), as_comments(pairs)
        is_untrained = not (hasattr(self, "saved_") and self.saved_.train_rows)
        is_guessed = not (self.language or labeller.system.reads_any_language)
        if is_untrained and is_guessed and (found := identify([one.text for one in checked])) != "en":
            is_worded = has_stance_wording(found) or is_own_recipe(self.recipe)
            remedy = f'Give `language="{found}"`' if is_worded else "Fit the recipe ensemble on labels"
            raise InputError(
                f"The premises are in the language {found!r}, and this classifier is for English. {remedy}."
            )
        examples = labeller.examples(checked)
        explanations = [[] for _ in examples.comments] if top == 0 else labeller.explanations(examples, top)
        is_answered = examples.table.unanswered[:, None] == ""
        return np.where(is_answered, labeller.system.predict_proba(examples), np.nan), explanations

    def support_probability(self, pairs: Pairs) -> NDArray[np.float64]:
        """Give the probability of support, however the labels were spelt. `zero-shot` is not calibrated."""
        return self.decide(pairs)[0][:, 1]

    def predict_proba(self, pairs: Pairs) -> NDArray[np.float64]:
        """Give each pair's probabilities, with a column for each of `classes_`, or NaN if a chat model gave none."""
        return self.decide(pairs)[0][:, np.argsort(self._spellings())]

    def predict(self, pairs: Pairs) -> NDArray[Any]:
        """Label each pair, in the labels that `fit` was given. Without it, 1 is support and 0 attack.

        A codebook's labels are given by their names. A pair for which a chat model gave no answer gets None.
        """
        chosen, spellings = self._chosen(pairs), self._spellings()
        return np.asarray(np.asarray([*spellings, None] if chosen.min() < 0 else spellings)[chosen])

    def _chosen(self, pairs: Pairs) -> NDArray[np.intp]:
        """Give the place of each pair's likeliest label, or -1."""
        probabilities = self.decide(pairs)[0]
        return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))

    def score(self, X: Pairs, y: Iterable[Any] | None = None, sample_weight: Any = None) -> float:
        """Give the accuracy on the pairs `X`, however the labels `y` are spelt. They default to a table's."""
        checked, labels = as_comments(X), [_place_of(one, self._labeller().system) for one in labels_of(X, y)]
        if len(checked) != len(labels):
            raise InputError(f"There are {len(checked)} pairs and {len(labels)} labels.")
        return float(np.average(self._chosen(checked) == labels, weights=sample_weight))

    def explain(self, pairs: Pairs, top: int | None = 3) -> list[Explanation]:
        """Give, for each pair, the `top` connectives that moved its log-odds of support most, and how far.

        A connective counts by being unusually unlikely as well as likely: an unlikely "however" speaks for support.
        Its contributions are summed over models and templates. For a pair that is labelled neutral, they are to the
        log-odds of neutral. `top=None` gives all.
        """
        return self.decide(pairs, top)[1]

    def save_pretrained(self, folder: str | Path) -> None:
        """Write the classifier into a folder, as classifier.json, with any adapter that it trained."""
        saved = getattr(self, "saved_", None) or SavedClassifier.of(*self._labeller(), [], self._spellings())
        saved.save(folder)

    @classmethod
    def from_pretrained(cls, source: str | Path, *, model: Models | None = None, **options: Any) -> Self:
        """Load a saved classifier.

        Args:
            source: A folder, a run's folder with one classifier, or a Hub id.
            model: Its models, if they were in memory or have moved.
            **options: Any of the constructor's, such as `device`.
        """
        saved = SavedClassifier.load(source, TokenOption.pick(options).token)
        if model is None and any(stored.in_memory for stored in saved.models):
            raise InputError(
                f"The classifier in {source} was fitted on a model in memory. Give that model as `model=`: "
                "the object, or a folder that it was saved in."
            )
        places = [stored.name for stored in saved.models] if model is None else as_models(model)
        if len(places) != len(saved.models):
            raise InputError(f"The classifier has {len(saved.models)} models, and `model=` names {len(places)}.")
        moved = [
            replace(stored, name=str(place))
            if isinstance(place, str | Path) and not (stored.in_memory or stored.server)
            else stored
            for stored, place in zip(saved.models, places, strict=True)
        ]
        parameters = {
            "seed": saved.seed,
            "language": saved.language or None,
            **saved.restore(ModelOptions()).parameters(),
            **options,
        }
        loaded = cls(places[0] if len(places) == 1 else places or None, **parameters)
        loaded.saved_, loaded._places = replace(saved, models=moved), places
        return loaded

    def push_to_hub(
        self, repo_id: str, *, public: bool = False, token: str | None = None, push_words: bool = False
    ) -> str:
        """Upload the classifier with a model card, and give its address.

        Args:
            repo_id: OWNER/NAME, or NAME under your own account.
            public: Whether everyone may see it.
            token: By default the classifier's own, HF_TOKEN or the token from `hf auth login`.
            push_words: Whether your texts may go up: the words that `tfidf` holds, and a codebook's examples.
        """
        from ..hub.uploads import push_classifier  # hub/ stands above stance/

        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            token = token or vars(self)["token"]
            return push_classifier(Path(folder), repo_id, public=public, token=token, push_words=push_words)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the saved files' bytes, and no token, password or model that was opened by name."""
        state = super().__getstate__()
        return state | {"saved_": self.saved_.content(), "files": self.saved_.files} if "saved_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(vars(StanceClassifier()), **current_state(state))
        if "saved_" in vars(self):
            saved = SavedClassifier.from_content(vars(self)["saved_"], "The pickle")
            self.saved_ = replace(saved, files=self.__dict__.pop("files", {}))


def _place_of(label: Any, system: System) -> int:
    """Find a label among a system's: by its name, or else as a stance in any usual spelling."""
    names = [name.casefold() for name in system.label_names]
    if (typed := str(label).strip().casefold()) in names:
        return names.index(typed)
    if list(map(LABELS.find, names)) != list(range(len(names))) or (place := stance_label(label)) >= len(names):
        raise unknown_name("label", str(label), system.label_names)
    return place


def _renumbered_labels(system: System) -> list[Any]:
    """Give the labels as the user spelt them, if `cross_val_predict` has numbered them in alphabetical order.

    It does so before it asks for probabilities, and tells no estimator, so they are read from its own variables.
    """
    callers = {frame.f_code.co_name: frame for frame, _ in traceback.walk_stack(None)}
    if "cross_val_predict" in callers:
        encoder = callers["cross_val_predict"].f_locals.get("le")
        return [] if encoder is None else list(encoder.classes_.tolist())
    if (
        not system.needs_labels
        and "_fit_and_predict" in callers
        and callers["_fit_and_predict"].f_locals["method"] != "predict"
    ):
        raise InputError(
            f"With n_jobs, cross_val_predict hides which label is which, and {system.name} must know. Leave out n_jobs."
        )
    return []


def _reopened(saved: SavedClassifier, places: Sequence[Any], loading: ModelOptions) -> list[Model]:
    """Open the models that a classifier was fitted on, wherever they are now."""
    models = []
    for place, stored in zip(places, saved.models, strict=True):
        if loading.method not in (None, stored.method):
            raise InputError(f"The classifier was fitted with the method {stored.method}. Leave out `method=`.")
        if stored.local and isinstance(place, str | Path) and not Path(place).expanduser().is_dir():
            raise InputError(
                f"The classifier needs the local model {place}, which is not there. Say where it is now with `model=`."
            )
        if stored.served and isinstance(place, str | Path) and not loading.base_url:
            raise InputError(f"The classifier needs the server that has {place}. Give its address with `base_url=`.")
        revision = None if stored.in_memory or stored.served else stored.revision
        models.append(open_model(place, replace(loading, method=stored.method), saved.dtype, revision))
        if stored.server and not stored.name.startswith("local:"):  # which stands for a path on the Hub
            models[-1].insist_on(stored.name)
        if stored.server and models[-1].request != stored.request:
            raise InputError(
                f"The classifier was made with these fields in `request=`: {stored.request or 'none'}. Give the same."
            )
    return models


def _check_weights(saved: SavedClassifier, models: Sequence[Model]) -> None:
    """A model in training changes between calls. With nothing fitted, any local weights will do."""
    for model, stored in zip(models, saved.models, strict=True):
        if not (saved.train_rows or stored.server):
            continue
        if stored.prompt and not all(part in (model.prompt or "") for part in stored.prompt.split("+")):
            raise InputError("The classifier was fitted with another prompt or chat template. Fit it again.")
        has_moved = (model.served or stored.served) and model.server != stored.server
        if model.in_memory != stored.in_memory or (has_moved and model.revision != stored.revision):
            log.warning("Cannot check that %s has the weights that the classifier was fitted on.", model.name)
        elif model.revision != stored.revision:
            raise InputError(
                f"The weights of {model.name} are not those that the classifier was fitted on. Fit it again."
            )
