def test_the_admin_refuses_an_empty_to_field(admin_client, admin_user):
    page = f"/admin/shortener/user/{admin_user.pk}/change/?_to_field="
    assert admin_client.get(page).status_code == 400


def test_the_admin_refuses_a_selection_that_is_no_number(admin_client):
    fields = {"action": "delete_selected", "_selected_action": "x", "index": "0"}
    assert admin_client.post("/admin/shortener/user/", fields).status_code == 400
